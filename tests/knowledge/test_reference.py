import subprocess

import pytest

from knowledge.reference import MANUAL_URL, Reference, load_reference
from knowledge.reference.generate import generate
from knowledge.reference.generate.checkout import CheckoutError

reference = load_reference()


@pytest.mark.parametrize(
    ("name", "kind", "link"),
    [
        ("job_start_delay", "knob", "configuration/schedd.html#JOB_START_DELAY"),
        ("Request_Memory", "submit", "htcondor-jdl.html#request_memory"),
        ("RequestMemory", "submit", "htcondor-jdl.html#request_memory"),
        ("initial_dir", "submit", "htcondor-jdl.html#initialdir"),
        ("LOG", "knob", "global.html#LOG"),
        ("log", "submit", "htcondor-jdl.html#log"),
        ("PRIORITY", "dag", "dagman-reference.html#PRIORITY"),
        ("priority", "submit", "htcondor-jdl.html#priority"),
        ("SHARED_PORT_DEBUG", "knob", "global.html#%3CSUBSYS%3E_DEBUG"),
        ("SEC_CLIENT_AUTHENTICATION_METHODS", "knob", "security.html#SEC_*_AUTHENTICATION_METHODS"),
        ("SLOT_TYPE_12_PARTITIONABLE", "knob", "startd.html#SLOT_TYPE_%3CN%3E_PARTITIONABLE"),
        ("ALLOW_WRITE", "knob", "#ALLOW_*"),
        ("SCHEDD.MAX_JOBS_RUNNING", "knob", "schedd.html#MAX_JOBS_RUNNING"),
    ],
)
def test_finds_settings(name, kind, link):
    setting = reference.setting(name)
    assert setting.kind == kind
    assert setting.url.endswith(link)


@pytest.mark.parametrize("name", ["", "JOB_START_DELAYS", "ALLOW_WRIT", "SHADDOW_DEBUG", "SLOT_TYPE_X", "a.b"])
def test_unknown_names(name):
    assert reference.setting(name) is None


def test_type_default_and_retirement():
    delay = reference.setting("JOB_START_DELAY")
    assert (delay.type, delay.default, delay.section, delay.until) == ("int", "0", "schedd", "")
    assert reference.setting("GSI_DAEMON_KEY").until == "10.1"


def test_every_link_exists():
    urls = [reference.setting(name, kind).url for kind in ("knob", "submit", "dag") for name in reference.names(kind)]
    assert len(urls) > 2000
    assert [url for url in urls + [code.url for code in reference.codes] if not reference.has_link(url)] == []
    assert not reference.has_link("users-manual/file-transfer.html#no-such-section")
    assert not reference.has_link("users-manual/no-such-page.html")


def test_hold_code_13_changed_its_meaning():
    codes = {code.name: code for code in reference.codes if (code.family, code.number) == ("hold", 13)}
    assert (codes["UploadFileError"].until, codes["TransferInputError"].since) == ("9.11", "9.12")


def test_generates_from_a_repository(tmp_path):
    def release(files, tag):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", tag], ["tag", tag]):
            subprocess.run([*git, *command], check=True)

    params, holds = "src/condor_utils/param_info.in", "src/condor_utils/condor_holdcodes.h"
    release({params: "[OLD_KNOB]\ndefault=1\n", holds: "const int CONDOR_HOLD_CODE_Old = 5;"}, "V8_8_1")
    page = "Startd `Options`\n================\n\n.. _A Label:\n\n:macro-def:`START`\n  x\n\n:macro-def:`ALLOW_*`\n"
    new = {params: "[START]\ndefault=True\ntype=bool\n", holds: "\tNew = 5,"}
    release(new | {"docs/admin-manual/configuration/startd.rst": page}, "v23.0.1")
    generate(tmp_path, tmp_path)

    made = Reference(tmp_path)
    assert (made.setting("start").default, made.setting("start").type) == ("True", "bool")
    assert made.setting("start").url == MANUAL_URL + "admin-manual/configuration/startd.html#START"
    assert made.setting("OLD_KNOB").until == "8.8"
    assert {(code.name, code.since, code.until) for code in made.codes} == {("Old", "", "8.8"), ("New", "23.0", "")}
    assert made.has_link("admin-manual/configuration/startd.html#startd-options")
    assert made.has_link("admin-manual/configuration/startd.html#a-label")


def test_refuses_a_folder_that_is_no_checkout(tmp_path):
    with pytest.raises(CheckoutError, match="not a clone of HTCondor"):
        generate(tmp_path, tmp_path)
