"""Times one pendulum behind each server, on loopback. The peers serve Gymnasium's."""

import contextlib
import json
import multiprocessing
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
import peers
from timing import Call, race, table
from websockets.sync.client import connect

from peekgym import _server


@contextlib.contextmanager
def serving() -> Iterator[str]:
    command = [_server.binary(), "serve", "--addr", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def served_pendulum() -> Callable[[Any], tuple[Any, float]]:
    env: gym.Env[Any, Any] = gym.make("Pendulum-v1")
    env.reset(seed=0)

    def step(torque: Any) -> tuple[Any, float]:
        observation, reward, _, truncated, _ = env.step(np.asarray(torque, np.float32))
        return env.reset()[0] if truncated else observation, float(reward)

    return step


def serve_openenv(port: int) -> None:
    import uvicorn
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

    class Torque(Action):  # type: ignore[misc]
        torque: list[float]

    class Seen(Observation):  # type: ignore[misc]
        values: list[float]

    class Pendulum(Environment):  # type: ignore[misc]
        advance, state = staticmethod(served_pendulum()), State()

        def reset(self, *_: Any, **__: Any) -> Seen:
            return Seen(values=[])

        def step(self, action: Torque, *_: Any, **__: Any) -> Seen:
            observation, reward = self.advance(action.torque)
            return Seen(values=observation.tolist(), reward=reward)

        async def step_async(self, action: Torque, *_: Any, **__: Any) -> Seen:
            return self.step(action)  # This spares it a thread.

    app = create_fastapi_app(Pendulum, Torque, Seen)
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="critical", ws_per_message_deflate=False)


def serve_dm_env_rpc(port: int) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import grpc
    from dm_env_rpc.v1 import dm_env_rpc_pb2 as messages
    from dm_env_rpc.v1 import dm_env_rpc_pb2_grpc as service
    from dm_env_rpc.v1.tensor_utils import pack_tensor, unpack_tensor

    class Pendulum(service.EnvironmentServicer):  # type: ignore[misc]
        def Process(self, requests: Iterator[Any], _: Any) -> Iterator[Any]:
            advance = served_pendulum()
            for request in requests:
                observation, reward = advance(unpack_tensor(request.step.actions[1]))
                seen = {1: pack_tensor(observation), 2: pack_tensor(reward)}
                yield messages.EnvironmentResponse(
                    step=messages.StepResponse(state=messages.RUNNING, observations=seen)
                )

    server = grpc.server(ThreadPoolExecutor(1))
    service.add_EnvironmentServicer_to_server(Pendulum(), server)
    server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    server.wait_for_termination()


def start(serve: Callable[[int], None]) -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    multiprocessing.get_context("spawn").Process(target=serve, args=(port,), daemon=True).start()
    for _ in range(600):
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return f"127.0.0.1:{port}"
        time.sleep(0.1)
    raise TimeoutError(f"{serve.__name__} did not start")


def openenv(stack: contextlib.ExitStack) -> Call:
    from openenv.core import GenericEnvClient

    client = stack.enter_context(GenericEnvClient(f"http://{start(serve_openenv)}").sync())
    client.reset()
    return lambda: client.step({"torque": [0.5]})


def dm_env_rpc(stack: contextlib.ExitStack) -> Call:
    import grpc
    from dm_env_rpc.v1 import connection
    from dm_env_rpc.v1.dm_env_rpc_pb2 import StepRequest
    from dm_env_rpc.v1.tensor_utils import pack_tensor, unpack_tensor

    channel = stack.enter_context(grpc.insecure_channel(start(serve_dm_env_rpc), [("grpc.enable_http_proxy", 0)]))
    link, torque = stack.enter_context(connection.Connection(channel)), peers.torques(1)[0]

    def step() -> object:
        reply = link.send(StepRequest(actions={1: pack_tensor(torque)}, requested_observations=[1, 2]))
        return [unpack_tensor(tensor) for tensor in reply.observations.values()]

    return step


def as_json(stack: contextlib.ExitStack, url: str, task: str, lanes: int, action: Any) -> Call:
    link = stack.enter_context(connect(url, proxy=None, max_size=None))

    def call(**request: Any) -> Any:
        link.send(json.dumps(request))
        reply = json.loads(link.recv())
        assert "error" not in reply, reply
        return reply

    env = call(verb="make", task=task, lanes=lanes)["env"]
    call(verb="reset", env=env)
    return lambda: call(verb="step", env=env, actions=[action] * lanes)


def main() -> None:
    with serving() as url, contextlib.ExitStack() as stack:
        name = "peekgym/Pendulum-v1"
        calls = {"peekgym": peers.by_id(name, 1), "peekgym by url": peers.by_id(name, 1, url=url)}
        calls |= {"peekgym as JSON": as_json(stack, url, name, 1, [0.5])}
        times = race(calls | {"OpenEnv": openenv(stack), "dm_env_rpc": dm_env_rpc(stack)})
    fastest = min(times["OpenEnv"], times["dm_env_rpc"])
    rows = {name: {"µs a step": time, "fastest peer ÷ this": fastest / time} for name, time in times.items()}
    table("one environment, served by", ["µs a step", "fastest peer ÷ this"], rows)


if __name__ == "__main__":
    main()
