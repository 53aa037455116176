from skill_eval.audit.engine import read_folder

HEADER = "---\nname: demo\ndescription: Formats reports. Use when asked for a report.\n---\n"


def make_skill(folder, files):
    for name, text in {"SKILL.md": HEADER, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return read_folder(folder, include_all=True)
