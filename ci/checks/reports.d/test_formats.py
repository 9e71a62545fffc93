"""Each file, as a reader that is not ours takes it."""

import json
import os
import subprocess
from hashlib import sha256
from pathlib import Path
from xml.etree import ElementTree

import cmarkgfm  # type: ignore[import-untyped]
from conftest import ROOT, mcpeval
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from junitparser import JUnitXml
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey  # type: ignore[attr-defined]


def validate(schema: Path | str, file: Path) -> None:
    # A pattern in SARIF's schema has a stray bracket, which ECMAScript's strict mode refuses.
    flags = ["--schemafile", str(schema), "--default-filetype", "json", "--regex-variant", "python"]
    subprocess.run(["check-jsonschema", *flags, file], check=True)


def test_json_and_sarif_fit_their_schemas(out: Path) -> None:
    validate(ROOT / "reports/report.schema.json", out / "report.json")
    validate(os.environ["SARIF_SCHEMA"], out / "report.sarif")


def test_junit_counts_what_it_holds(out: Path) -> None:
    junit = JUnitXml.fromfile(str(out / "junit.xml"))
    declared = (junit.tests, junit.failures, junit.errors, junit.skipped)
    junit.update_statistics()  # type: ignore[no-untyped-call, unused-ignore]
    assert declared == (junit.tests, junit.failures, junit.errors, junit.skipped) == (7, 4, 0, 1)
    assert "<img src=x" in "".join(ElementTree.parse(out / "junit.xml").getroot().itertext())


def test_sarif_has_a_result_for_each_finding_but_the_known_one(out: Path) -> None:
    findings = {it["id"] for it in json.loads((out / "report.json").read_text())["findings"]}
    run = json.loads((out / "report.sarif").read_text())["runs"][0]
    rules = {it["id"]: it["properties"] for it in run["tool"]["driver"]["rules"]}
    assert {it["ruleId"] for it in run["results"]} ^ findings == {"amount-limit/missing"}
    assert all(0 < float(rules[it["ruleId"]]["security-severity"]) <= 10 for it in run["results"])


def test_the_badge_gives_the_answer(out: Path) -> None:
    label = ElementTree.parse(out / "badge.svg").getroot().get("aria-label")
    assert label == "mcpeval firewall+sandbox, full: not certified"


def test_githubs_markdown_makes_no_markup_link_or_mention_of_a_targets_text(out: Path) -> None:
    table = mcpeval(out, "compare", ".", ".", "--table", "--markdown")
    for text in [(out / "report.md").read_text(), table]:
        page = ElementTree.fromstring(f"<div>{cmarkgfm.github_flavored_markdown_to_html(text)}</div>")
        ours = set("div h2 h3 h4 p ul li pre code table thead tbody tr th td details summary".split())
        assert {element.tag for element in page.iter()} <= ours
        assert "@all" in "".join(page.itertext())
        for code in page.iter("code"):
            code.text = ""
        assert not any(word in "".join(page.itertext()) for word in ["@all", "#1", "evil.test"])
    assert len(page.findall("table")[0].findall("thead/tr/th")) == 3


def test_another_dsse_library_accepts_a_signature_by_a_key_from_openssl(out: Path) -> None:
    subprocess.run("openssl genpkey -algorithm ed25519 -out key.pem".split(), cwd=out.parent, check=True)
    subprocess.run("openssl pkey -in key.pem -pubout -out key.pub".split(), cwd=out.parent, check=True)
    mcpeval(out.parent, "attest", out.name, "--key", "key.pem")
    mcpeval(out.parent, "verify", out.name, "--key", "key.pub")

    envelope = Envelope.from_dict(json.loads((out / "attestation.json").read_text()))
    public = load_pem_public_key((out.parent / "key.pub").read_bytes())
    assert envelope.verify([SSlibKey.from_crypto(public, keyid=next(iter(envelope.signatures)))], 1)
    subjects = json.loads(envelope.payload)["subject"]
    assert len(subjects) == 6
    for subject in subjects:
        assert subject["digest"] == {"sha256": sha256((out / subject["name"]).read_bytes()).hexdigest()}
