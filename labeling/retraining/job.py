"""Train on a workspace's labels, check the result, and promote it if it is better."""

import time
from dataclasses import asdict

from ec_fewshot.encoder import Encoder
from ec_fewshot.progress import Progress
from ec_fewshot.support import SupportSet
from ec_fewshot.training.checking import MIN_CHECKS, Check, check, check_groups
from ec_fewshot.training.recipe import Recipe
from ec_fewshot.training.run import train
from labeling.retraining.runs import Outcome
from labeling.serving import Serving
from labeling.store import Store


def retrain(store: Store, serving: Serving, recipe: Recipe, progress: Progress) -> Outcome:
    """Nothing that is served changes before the last step, which is one transaction."""
    labels, incumbent = store.labels.current(), serving.encoder(store.versions.served())
    # The frozen generalist draws the groups, so that they stay the same from version to version.
    frozen = serving.support(Encoder(), labels, progress)
    groups = check_groups(frozen, incumbent.trained_on)
    if reason := _why_not(frozen, len(groups)):
        return Outcome(reason)

    started = time.monotonic()
    examples = frozen.without(row for group in groups for row in group).examples
    run = train(examples, recipe, incumbent.trained, progress)
    kept = {example.id for example in frozen.examples}
    labels = [label for label in labels if label.item_id in kept]
    candidate = serving.support(Encoder(run.trained), labels, progress)
    result = check(serving.support(incumbent, labels, progress), candidate, groups)
    report = {
        "labels": len(labels),
        "trained_on": len(examples),
        "started_from": incumbent.trained.id if incumbent.trained else None,
        "seconds": round(time.monotonic() - started),
        "recipe": asdict(recipe),
        "check": asdict(result),
        "losses": run.losses,
    }
    snapshot = {label.item_id: label.class_id for label in labels}
    version = store.versions.add(
        run.trained.weights, result.specialist_weight, run.trained.trained_on, snapshot, report
    )
    if result.is_better:
        serving.switch_to(version, progress)
    for pruned in store.versions.prune():
        serving.forget(pruned)
    return Outcome(_verdict(version.number, result), version.number, result.is_better)


def _why_not(support: SupportSet, checks: int) -> str | None:
    if len(support.classes) < 2:
        return "Not trained: that takes labeled photos of at least two classes."
    if checks < MIN_CHECKS:
        return (
            f"Not trained: too few labels to tell whether it would help. That takes {MIN_CHECKS} "
            f"distinct photos to check on, and only {checks} can be spared. Label about "
            f"{3 * (MIN_CHECKS - checks)} more; they count at once, also without training."
        )
    return None


def _verdict(number: int, result: Check) -> str:
    state = "is now in use" if result.is_better else "was not better, so the model stays as it is"
    return (
        f"Version {number} {state}. Of {result.groups} labels that it never trained on, it got "
        f"{result.right_after} right, against {result.right_before} before "
        f"(log loss {result.loss_after:.2f} against {result.loss_before:.2f})."
    )
