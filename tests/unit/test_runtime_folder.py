"""What `up` does with the runtime folder that a killed supervisord left behind."""

from deploy.supervisor.supervisord import Supervisord


def test_up_clears_files_and_folders_but_keeps_conversations_and_logs(home):
    kept = [folder / "kept" for folder in (home.journal, home.bridge_state, home.logs)]
    cleared = [home.llm_socket, home.llm_prefixes / "prompt.bin"]
    for file in kept + cleared:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (home.runtime / "logs").symlink_to(home.logs)

    with Supervisord(home).lock_home():
        names = {path.name for path in home.runtime.iterdir()}

    assert names.isdisjoint({"logs", home.llm_socket.name, home.llm_prefixes.name})
    assert all(file.exists() for file in kept)
