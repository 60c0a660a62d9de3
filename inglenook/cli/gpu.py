"""`gpu`: the cards, the plan, and the memory expected and used."""

from common.config.reader import load_config
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.gpu.plan import Plan, plan_this_machine
from inglenook.cli import output


def gpu(_: output.Json = False) -> None:
    """Show the cards, which service goes on which, and whether that fits."""
    home = Home.from_env()
    plan = plan_this_machine(home, load_config(home.config_file))
    records = {name: ProcessRecord.read(home, name) for name in plan.places}
    running = {name: record for name, record in records.items() if record.process()}
    used_mb = {pid: mb for card in plan.cards for pid, mb in card.used_mb_by_pid.items()}
    cards = [
        {
            "card": card.index,
            "name": card.name,
            "uuid": card.uuid,
            "total_mb": card.total_mb,
            "expected_mb": plan.expected_mb(card),
            "used_mb": card.used_mb,
        }
        for card in plan.cards
    ]
    services = [
        {
            "service": name,
            "gpu": place.visible if place.on_gpu else "cpu",
            "running_on": running[name].device if name in running else None,
            "expected_mb": place.expected_mb or None,
            "used_mb": used_mb.get(running[name].pid) if name in running else None,
        }
        for name, place in plan.places.items()
    ]
    warnings = [*plan.warnings, *(one.warning for one in running.values() if one.warning)]
    warnings += _crowding(plan, {record.pid for record in running.values()})
    lines = [
        f"Profile: {plan.profile}",
        output.table(cards) if cards else "No NVIDIA card was found.",
        output.table(services),
        *warnings,
    ]
    fields = {"profile": plan.profile, "cards": cards, "services": services, "warnings": warnings}
    output.result(fields, "\n\n".join(lines))


def _crowding(plan: Plan, own_pids: set[int]) -> list[str]:
    """A plan that fits an empty card may not fit beside other programs."""
    warnings = []
    for card in plan.cards:
        own_mb = sum(mb for pid, mb in card.used_mb_by_pid.items() if pid in own_pids)
        is_known = own_mb or not own_pids  # WSL2 and containers do not say whose memory is whose
        others_mb = card.used_mb - own_mb
        if is_known and card.total_mb - others_mb < plan.expected_mb(card) <= card.total_mb:
            warnings.append(
                f"The plan cannot fit now: other programs hold {others_mb:,} MB of card "
                f"{card.index}. Close them, or move a service to another card."
            )
    return warnings
