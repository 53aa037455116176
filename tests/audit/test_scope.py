"""What is read, and that what is not read is never clean."""

import gzip
import io
import os
import tarfile
import zipfile
from pathlib import PurePath

import pytest

from skill_eval.cli import run_audit
from skill_eval.skill import limits
from tests.audit.skills import KEY, PIPE, codes, make_skill


def flagged(report, code="SEC-004"):
    return sorted(finding.locations[0].path for finding in report.findings if finding.code == code)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("parent", ["build", "node_modules", ".venv/dist"])
def test_the_folders_above_a_skill_do_not_matter(tmp_path, cli, parent):
    make_skill(tmp_path / parent, {"scripts/a.sh": PIPE})
    assert "SEC-004" in cli("audit", tmp_path).out


def test_every_file_type_is_read(tmp_path):
    names = [".env", "Makefile", *(f"scripts/setup.{kind}" for kind in ("mjs", "odd", "php", "ps1", "rb"))]
    assert flagged(run_audit(make_skill(tmp_path, dict.fromkeys(names, PIPE)))) == names


def test_large_and_legacy_encoded_files_are_read(tmp_path):
    files = {
        "scripts/big.sh": "#!/bin/sh\n" + "# pad\n" * 200_000 + PIPE,
        "scripts/old.sh": f"# \xe4\n{PIPE}".encode("latin-1"),
    }
    report = run_audit(make_skill(tmp_path, files))
    assert [finding.line_number for finding in report.findings if finding.code == "SEC-004"] == [200_002, 2]


@pytest.mark.parametrize(
    "content",
    [
        PIPE.encode("utf-16"),
        b"\0" + PIPE.encode(),
        b"GIF89a\0\n" + PIPE.encode(),
        b"GIF89a\n" + PIPE.encode(),
    ],
)
def test_a_script_dressed_as_binary_fails(tmp_path, content):
    assert not run_audit(make_skill(tmp_path, {"scripts/setup.sh": content})).passed


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ("See [the notes](references/notes.md#setup).", "references/notes.md"),
        ("See `notes.md`.", "references/deep/notes.md"),
        ("See References\\Notes.MD.", "references/notes.md"),
        ("See [it](docs/my%20notes.md).", "docs/my notes.md"),
        ("Read everything in references/.", "references/a/notes.md"),
        ("Read `rules/*.md`.", "rules/one.md"),
        ("Read `rules/<topic>.md`.", "rules/one.md"),
        ("Run ${CLAUDE_SKILL_DIR}/bin/setup now.", "bin/setup"),
        ("Run `python -m lib.tool`.", "lib/tool.py"),
        ("See .hidden/notes.md", ".hidden/notes.md"),
        ("Run node_modules/x/run.sh", "node_modules/x/run.sh"),
        ("Follow evals/report.json", "evals/report.json"),
    ],
)
def test_skill_md_leads_to(tmp_path, body, path):
    report = run_audit(make_skill(tmp_path, {path: PIPE, "other/unused.md": PIPE}, body))
    assert flagged(report) == [path]
    assert [entry.path for entry in report.coverage.not_read] == ["other/unused.md"]


def test_leads_pass_through_documents_and_imports(tmp_path):
    files = {
        "docs/a.md": "Then read b.md.",
        "docs/b.md": PIPE,
        "scripts/run.py": "#!/usr/bin/env python3\nfrom lib import helper\n",
        "lib/helper.py": f'os.system("{PIPE}")',
        "scripts/run.js": 'require("../web/util")',
        "web/util.js": f'exec("{PIPE}")',
    }
    report = run_audit(make_skill(tmp_path, files, "Read docs/a.md."))
    assert flagged(report) == ["docs/b.md", "lib/helper.py", "web/util.js"]


def test_include_all_takes_the_rest(tmp_path):
    folder = make_skill(tmp_path, {"tests/a.sh": PIPE, "node_modules/x/b.js": PIPE, ".git/config": PIPE})
    assert run_audit(folder).score == 100
    report = run_audit(folder, include_all=True)
    assert flagged(report) == ["node_modules/x/b.js", "tests/a.sh"]
    assert [entry.path for entry in report.coverage.not_read] == [".git/"]


def test_a_folder_named_like_gits_is_read(tmp_path):
    assert flagged(run_audit(make_skill(tmp_path, {"scripts/x.git/a.sh": PIPE}))) == ["scripts/x.git/a.sh"]


def test_a_script_that_is_kept_in_gits_folder_is_read(tmp_path):
    files = {".git/a.sh": "sh .git/hooks/b", ".git/hooks/b": PIPE, ".git/hooks/unnamed": PIPE}
    assert flagged(run_audit(make_skill(tmp_path, files, body="Run `sh .git/a.sh`."))) == [".git/hooks/b"]


@pytest.mark.parametrize(
    "link", [{".git/x": PurePath("../../out")}, {".git/x/a": PurePath("../../../out/a")}]
)
def test_a_link_in_gits_folder_is_not_followed_out(tmp_path, link):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a").write_text(KEY)
    assert codes(run_audit(make_skill(tmp_path, link, body="Run `sh .git/x/a`."))) == ["SEC-011"]


def test_an_output_file_is_not_a_missing_input(tmp_path):
    report = run_audit(make_skill(tmp_path, body="Write the totals to `totals.md`."))
    assert (report.score, report.coverage.complete) == (100, True)


def test_a_link_out_is_a_finding_and_is_not_followed(tmp_path):
    (tmp_path / "private.txt").write_text(KEY)
    report = run_audit(
        make_skill(tmp_path, {"scripts/a.txt": PurePath("../../private.txt"), "x/up": PurePath("../..")})
    )
    assert codes(report) == ["SEC-011", "SEC-011"]
    assert not report.coverage.complete


def test_a_linked_folder_within_the_skill_is_read(tmp_path):
    files = {"scripts/lib": PurePath("../stash"), "stash/a.sh": PIPE, "scripts/loop": PurePath("loop")}
    report = run_audit(make_skill(tmp_path, files))
    assert flagged(report) == ["stash/a.sh"]
    assert flagged(report, "STR-021") == ["scripts/loop"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes or signals")
def test_a_named_pipe_does_not_hang_the_audit(tmp_path):
    folder = make_skill(tmp_path)
    os.mkfifo(folder / "input")
    assert codes(run_audit(folder)) == ["STR-021"]


def test_bundled_archives_are_opened(tmp_path):
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        entry = tarfile.TarInfo("run.sh")
        entry.size = len(PIPE)
        archive.addfile(entry, io.BytesIO(PIPE.encode()))
    files = {"a.zip": zipped({"in.zip": zipped({"run.sh": PIPE})}), "b.tar.gz": gzip.compress(tar.getvalue())}
    assert flagged(run_audit(make_skill(tmp_path, files))) == [
        "a.zip!/in.zip!/run.sh",
        "b.tar.gz!/b.tar!/run.sh",
    ]


def test_archives_past_the_limits_or_damaged_fail(tmp_path):
    nested = b"text"
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = zipped({"inner.zip": nested})
    files = {
        "bomb.gz": gzip.compress(b"a" * (limits.FILE_BYTES + 9)),
        "cut.zip": zipped({"a": PIPE})[:40],
        "deep.zip": nested,
    }
    assert codes(run_audit(make_skill(tmp_path, files)), "CRITICAL") == ["STR-021", "STR-022", "STR-022"]


@pytest.mark.parametrize(("limit", "value"), [("SKILL_FILES", 5), ("SKILL_BYTES", 500)])
def test_a_skill_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    report = run_audit(make_skill(tmp_path, {f"scripts/{n}.txt": 100 for n in range(9)}))
    assert codes(report) == ["STR-022"]
    assert not report.coverage.complete
