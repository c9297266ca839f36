"""The definitions that Dagster loads. Run as a script, it seeds their history."""

import json
import uuid
from pathlib import Path

import dagster as dg

RECORDS = json.loads(Path(__file__).with_name("records.json").read_text())


def asset_key(record: dict[str, str]) -> dg.AssetKey:
    return dg.AssetKey([record["category"], record["slug"].replace("-", "_")])


defs = dg.Definitions(
    assets=[
        dg.AssetSpec(asset_key(r), description=r["note"], group_name=r["category"])
        for r in RECORDS
    ]
)


def seed() -> None:
    with dg.DagsterInstance.get() as instance:
        for r in RECORDS:
            failed = r["number"] % 9 == 0
            instance.add_run(
                dg.DagsterRun(
                    job_name="inspect_" + r["slug"].replace("-", "_"),
                    run_id=str(uuid.uuid5(uuid.NAMESPACE_OID, r["serial"])),
                    status=dg.DagsterRunStatus.FAILURE
                    if failed
                    else dg.DagsterRunStatus.SUCCESS,
                    tags={"finish": r["finish"], "town": r["town"]},
                    run_config={"serial": r["serial"]},
                )
            )
            instance.report_runless_asset_event(
                dg.AssetMaterialization(asset_key(r), metadata={"serial": r["serial"]})
            )


if __name__ == "__main__":
    seed()
