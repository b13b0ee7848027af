import pytest

from classifiers.checking import Checker
from knowledge.catalogue import CatalogueError, load_catalogue
from knowledge.catalogue.cause import fill, version_within
from knowledge.catalogue.files import KNOWLEDGE, toml_files
from knowledge.reference import load_reference

FILES = [path for folder in ("causes", "harmless", "threads") for path in toml_files(KNOWLEDGE / folder)]
CAUSE = """
title = "The tape robot is asleep"
explanation = "Wake it."
examples = ["tape robot is dozing"]
[[signatures]]
match = "robot is dozing"
"""


@pytest.fixture(scope="module")
def catalogue():
    return load_catalogue()


@pytest.fixture(scope="module")
def checker(catalogue):
    return Checker(catalogue)


def site_with(folder, text, name="site/robot.toml", encoding="utf-8"):
    path = folder / "causes" / name
    path.parent.mkdir(parents=True)
    path.write_text(text, encoding=encoding)
    return path


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_file_has_real_knobs_and_links_and_its_examples_hold(checker, path):
    assert list(checker.file(path)) == []


def test_causes_are_distinct(catalogue):
    assert len({cause.title for cause in catalogue.causes.values()}) == len(catalogue.causes) >= 300


def test_composed_answers_link_to_real_pages(catalogue):
    assert [
        each.link.url for each in catalogue.composition.operations if not load_reference().has_link(each.link.url)
    ] == []


@pytest.mark.parametrize(
    ("addition", "problem"),
    [
        ('knobs = [{ name = "WAKE_THE_ROBOT" }]', "WAKE_THE_ROBOT is not in the reference"),
        ('links = [{ title = "x", url = "users-manual/file-transfer.html#robots" }]', "the manual has no"),
        ('steps = ["Set ALLOW_WRITE = * everywhere."]', "weakens security"),
        ('steps = ["Set ROBOT_ALARM = 7."]', "ROBOT_ALARM, which is not in the reference"),
        ('steps = ["Wake {robot|it}."]', "no signature captures it"),
        ('refines = ["site/nothing"]', "there is no other cause"),
        ('near_misses = ["the robot is dozing off"]', "is answered by this cause"),
    ],
)
def test_the_check_finds_each_kind_of_mistake(tmp_path, addition, problem):
    path = site_with(tmp_path, addition + CAUSE)
    [found] = Checker(load_catalogue(tmp_path)).file(path)
    assert problem in found


@pytest.mark.parametrize(
    ("text", "field"),
    [
        (CAUSE.replace("title", "titel"), "titel"),
        (CAUSE + 'strength = "certain"', r"signatures\[0\].strength"),
        (CAUSE.replace('"robot is dozing"', '"robot (is"'), r"signatures\[0\].match"),
        (CAUSE + "= 3", "line 7"),
    ],
)
def test_a_broken_site_file_is_named_with_its_field(tmp_path, text, field):
    site_with(tmp_path, text)
    with pytest.raises(CatalogueError, match=rf"(?s)robot\.toml.*{field}"):
        load_catalogue(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_site_overrides_a_bundled_cause(tmp_path, encoding):
    site_with(tmp_path, CAUSE, "transfer/output-missing.toml", encoding)
    assert load_catalogue(tmp_path).causes["transfer/output-missing"].title == "The tape robot is asleep"


@pytest.mark.parametrize(
    ("version", "since", "until", "within"),
    [("8.8.17", "", "8.8", True), ("9.12.0", "", "9.11", False), ("10.0", "9.12", "", True), ("", "23", "24", True)],
)
def test_versions_compare_by_number(version, since, until, within):
    assert version_within(version, since, until) is within


def test_a_value_is_never_read_as_a_placeholder():
    assert fill("{file|it} and {job|the job}", {"file": "{job|x}"}) == "{job|x} and the job"


@pytest.mark.parametrize(
    ("file", "shown"), [("/data/a.txt", "/data/a.txt"), ("$(reboot)", "FILE"), ("a;b", "FILE"), ("-rf", "FILE")]
)
def test_an_askers_value_never_becomes_part_of_a_command(file, shown):
    assert fill("{file|It} is gone: `ls {file|FILE}`", {"file": file}) == f"{file} is gone: `ls {shown}`"
