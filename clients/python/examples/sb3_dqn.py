"""Stable-Baselines3's DQN takes only one Discrete action, which flat_actions gives it."""

from stable_baselines3 import DQN

import peekgym
from peekgym.sb3 import make_vec_env

TASK = "MeasuringValue-v0"
OPTIONS = {"sensing": "skip", "cost": 0.05, "max_interval": 2, "flat_actions": True}

envs = make_vec_env(TASK, 8, 1000, OPTIONS)
model = DQN("MlpPolicy", envs, 3e-4, batch_size=256, gamma=0.95, train_freq=1, target_update_interval=500, seed=1000)
model.learn(40_000)

result = peekgym.evaluate(lambda seen: model.predict(seen, deterministic=True)[0], TASK, batched=True, **OPTIONS)  # type: ignore[arg-type]
print(result)
