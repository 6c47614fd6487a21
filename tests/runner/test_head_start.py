import asyncio

from agentloop.runner.head_start import give_head_start
from agentloop.scenario.library import select_one
from agentloop.workers.local import LocalWorkers


def test_a_worker_loads_only_what_the_scenarios_need_before_its_first_job():
    with LocalWorkers(1) as workers:
        for kind, geometry in {"open": False, "constrained": True}.items():
            give_head_start(workers, [select_one(f"pelican-bicycle/{kind}")], episodes=1)
            check = f"[name in __import__('sys').modules for name in {('resvg_py', 'scipy')}]"
            assert asyncio.run(workers.run(eval, check)) == [True, geometry]
