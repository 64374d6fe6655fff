"""Stable-Baselines3's PPO learns when to look at the pendulum."""

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import peekgym
from peekgym.sb3 import make_vec_env

envs = VecNormalize(make_vec_env("peekgym/PendulumSkip-v0", n_envs=32, seed=1000), norm_obs=False, gamma=0.95)
model = PPO("MlpPolicy", envs, learning_rate=3e-3, n_steps=100, batch_size=400, gamma=0.95, gae_lambda=0.9, seed=1000)
model.learn(250_000)

result = peekgym.evaluate(lambda seen: model.predict(seen, deterministic=True)[0], "PendulumSkip-v0", batched=True)
print(result)
