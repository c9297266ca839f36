"""Fills a new storage through Optuna's own interface."""

# It is installed only in its own environment.
# mypy: disable-error-code="import-not-found"
from random import Random
from typing import Any

import optuna
from optuna.distributions import CategoricalDistribution, IntDistribution
from optuna.trial import TrialState

# Each study's direction, number of trials and owner.
STUDIES = {
    "celadon-gloss": ("maximize", 87, "Odile Ferrand"),
    "tenmoku-pinholes": ("minimize", 104, "Tamsin Roake"),
    "shino-crawling": ("minimize", 63, "Yusuf Demirci"),
    "porcelain-warp": ("minimize", 109, "Marit Sool"),
    "stoneware-strength": ("maximize", 76, "Noor Halabi"),
    "majolica-whiteness": ("maximize", 92, "Emeka Obuya"),
}
STORAGE = "sqlite:///studies.db"
FLUXES = ("borax", "dolomite", "feldspar", "talc", "whiting")
SPACE = {
    "temperature": IntDistribution(980, 1320),
    "soak_minutes": IntDistribution(100, 480),
    "flux": CategoricalDistribution(FLUXES),
}


def trial(draw: Random) -> Any:
    states = [TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL]
    (state,) = draw.choices(states, [78, 17, 5])
    return optuna.trial.create_trial(
        state=state,
        value=draw.randrange(1000, 9999) / 100 if state == states[0] else None,
        distributions=SPACE,
        params={
            "temperature": draw.randint(980, 1320),
            "soak_minutes": draw.randint(100, 480),
            "flux": draw.choice(FLUXES),
        },
        user_attrs={"batch": f"B{draw.randrange(10**5, 10**6)}"},
    )


for name, (direction, size, owner) in STUDIES.items():
    study = optuna.create_study(study_name=name, direction=direction, storage=STORAGE)
    study.set_user_attr("owner", owner)
    draw = Random(name)
    study.add_trials(trial(draw) for _ in range(size))
