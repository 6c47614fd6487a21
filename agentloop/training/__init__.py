"""Ways to improve a loop: an environment for trainers, exports of runs, and a prompt tuner."""
