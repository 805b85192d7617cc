"""The first release loads a million ads, and this one takes its home over."""

import time

from benchmarks.speed import boards, million
from benchmarks.speed.rig import FIRST_RELEASE, Rig, first_release
from crawler.storage.migrations import migrate


def upgrade(folder, ads):
    shape = million.shape_for(million.PORT)
    with boards.serving(shape) as control:
        with Rig(folder, first_release(folder / FIRST_RELEASE)).running("--no-airflow") as rig:
            million.load(rig, shape, control, ads)
            rig.settle()
            began = time.monotonic()
            migrate(rig.status["db_url"])
            yield f"Migrating {ads:,} ads of {FIRST_RELEASE}", f"{time.monotonic() - began:.0f} s", "", True
        with Rig(folder).running("--no-airflow") as rig:
            cost = rig.cost(*(("reindex", code) for code in million.REGIONS))
            rig.expect("jobs", shape, range(control()["end"]))
            yield "Rebuilding their collections", f"{cost.wall:.0f} s; CPU {cost}", "", True
