"""Keeps Ray on loopback, unless RAY_ADDRESS names a cluster. Import it first: Ray reads its settings on import."""

import os
import site
import tempfile
from pathlib import Path

LOCAL = os.environ.get("RAY_ADDRESS", "") in ("", "local")

if LOCAL:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Despite its name, this makes Ray listen on loopback on any system.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    # Without this file in the home folder, Ray asks the clouds' metadata services where it is, statistics or not.
    home = tempfile.TemporaryDirectory(prefix="ray-home-")
    Path(home.name, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ["PYTHONUSERBASE"] = site.getuserbase()  # Workers still find what pip put in the real home.
    os.environ["HOME"] = home.name
    os.environ["USERPROFILE"] = home.name


def start_ray(local_cpus: int | None = None) -> None:
    import ray

    if LOCAL:
        # Ray would ask a metadata service about any TPU that it found.
        ray.init("local", num_cpus=local_cpus, resources={"TPU": 0}, include_dashboard=False)
    else:
        ray.init()
