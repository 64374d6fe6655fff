"""RLlib's PPO with two remote runners. Each starts its own server, unless PEEKGYM_URL names one to share."""

from typing import Any

from ray_setup import start_ray

# isort: split
import gymnasium as gym
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.tune.registry import register_env


def make(options: dict[str, Any]) -> gym.Env[Any, Any]:
    import peekgym  # noqa: F401 - each worker must register the ids for itself

    return gym.make("peekgym/PendulumSkip-v0", **options)


start_ray(local_cpus=3)
register_env("pendulum-skip", make)
config = PPOConfig().environment("pendulum-skip", env_config={"cost": 0.2}).env_runners(num_env_runners=2)
algorithm = config.training(train_batch_size_per_learner=1200, num_epochs=5, gamma=0.95).build_algo()
for _ in range(3):
    runners = algorithm.train()["env_runners"]
    print(f"{runners['num_env_steps_sampled_lifetime']:.0f} steps: return {runners['episode_return_mean']:.0f}")
algorithm.stop()
ray.shutdown()
