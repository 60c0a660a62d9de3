"""The `gpu` command, which shows the GPUs, the placement plan and memory use."""

from common.runtime.process_record import ProcessRecord
from deploy.gpu.plan import GpuPlan, plan_this_machine
from inglenook.cli import inputs, output


def gpu(_: output.Json = False) -> None:
    """Show the cards, which service goes on which, and whether that fits."""
    home, config = inputs.load_home()
    plan = plan_this_machine(home, config)
    records = {name: ProcessRecord.read(home, name) for name in plan.placements}
    running = {name: record for name, record in records.items() if record.process()}
    used_mb = {pid: mb for device in plan.gpus for pid, mb in device.used_mb_by_pid.items()}
    gpus = [
        {
            "card": device.index,
            "name": device.name,
            "uuid": device.uuid,
            "total_mb": device.total_mb,
            "expected_mb": plan.expected_mb(device),
            "used_mb": device.used_mb,
        }
        for device in plan.gpus
    ]
    services = [
        {
            "service": name,
            "gpu": placement.visible_devices if placement.on_gpu else "cpu",
            "running_on": running[name].device if name in running else None,
            "expected_mb": placement.expected_mb or None,
            "used_mb": used_mb.get(running[name].pid) if name in running else None,
        }
        for name, placement in plan.placements.items()
    ]
    warnings = [*plan.warnings, *(one.warning for one in running.values() if one.warning)]
    warnings += _contention_warnings(plan, {record.pid for record in running.values()})
    lines = [
        f"Profile: {plan.profile}",
        output.table(gpus) if gpus else "No NVIDIA card was found.",
        output.table(services),
        *warnings,
    ]
    fields = {"profile": plan.profile, "cards": gpus, "services": services, "warnings": warnings}
    output.result(fields, "\n\n".join(lines))


def _contention_warnings(plan: GpuPlan, own_pids: set[int]) -> list[str]:
    """Warns of each GPU on which other programs leave too little memory for the plan."""
    warnings = []
    for device in plan.gpus:
        own_mb = sum(mb for pid, mb in device.used_mb_by_pid.items() if pid in own_pids)
        is_known = own_mb or not own_pids  # WSL2 and containers do not say whose memory is whose
        others_mb = device.used_mb - own_mb
        if is_known and device.total_mb - others_mb < plan.expected_mb(device) <= device.total_mb:
            warnings.append(
                f"The plan cannot fit now: other programs hold {others_mb:,} MB of card "
                f"{device.index}. Close them, or move a service to another card."
            )
    return warnings
