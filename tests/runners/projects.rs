//! A small project for each known runner. Each has the tests `adds` and `rounds`, and `rounds` expects `FEE` to be 3.

pub type Files = &'static [(&'static str, &'static str)];

pub struct Sample {
    pub key: &'static str,
    pub command: &'static str,
    /// The arguments that choose the test `adds` by its name.
    pub filter: &'static str,
    pub files: Files,
    /// The file of the product, in which `FEE` stands for the value.
    pub product: (&'static str, &'static str),
    /// Something that the runner prints when its tests pass.
    pub prints: &'static str,
    /// Files with which the runner must not be green, after the name of that way of ending.
    pub faults: &'static [(&'static str, Files)],
    /// Files that have the runner write a report of the project's own, and the path of that report.
    pub own_report: Option<(Files, &'static str)>,
}

const SCRIPT: (&str, &str) = ("fee.cjs", "exports.fee = FEE;\n");
const MANIFEST: (&str, &str) = ("package.json", "{}\n");

pub const PYTEST: Sample = Sample {
    key: "pytest",
    command: "pytest",
    filter: "-k adds",
    files: &[(
        "test_till.py",
        "from fee import fee\n\ndef test_adds():\n    assert 1 + 1 == 2\n\ndef test_rounds():\n    assert fee == 3\n",
    )],
    product: ("fee.py", "fee = FEE\n"),
    prints: "2 passed",
    faults: &[
        (
            "outside",
            &[("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n")],
        ),
        (
            "stopped",
            &[("test_a.py", "import pytest\n\ndef test_quits():\n    pytest.exit('enough')\n")],
        ),
    ],
    own_report: Some((
        &[("pytest.ini", "[pytest]\naddopts = --junitxml=out/own.xml\n")],
        "out/own.xml",
    )),
};

pub const VITEST: Sample = Sample {
    key: "vitest",
    command: "npx vitest",
    filter: "-t adds",
    files: &[
        MANIFEST,
        (
            "till.test.mjs",
            "import { expect, test } from 'vitest';\nimport { fee } from './fee.cjs';\ntest('adds', () => {});\ntest('rounds', () => expect(fee).toBe(3));\n",
        ),
    ],
    product: SCRIPT,
    prints: "2 passed",
    faults: &[
        (
            "only",
            &[(
                "a.test.mjs",
                "import { test } from 'vitest';\ntest.only('one', () => {});\ntest('two', () => {});\n",
            )],
        ),
        (
            "outside",
            &[(
                "a.test.mjs",
                "import { test } from 'vitest';\ntest('drops', () => new Promise((end) => { Promise.reject(Error('dropped')); setTimeout(end, 50); }));\n",
            )],
        ),
    ],
    own_report: Some((
        &[(
            "vitest.config.ts",
            "import { defineConfig } from 'vitest/config';\nexport default defineConfig({ test: { reporters: ['default', ['junit', { outputFile: __dirname + '/out/own.xml' }]] } });\n",
        )],
        "out/own.xml",
    )),
};

pub const JEST: Sample = Sample {
    key: "jest",
    command: "npx jest",
    filter: "-t adds",
    files: &[
        MANIFEST,
        (
            "till.test.js",
            "const { fee } = require('./fee.cjs');\ntest('adds', () => {});\ntest('rounds', () => expect(fee).toBe(3));\n",
        ),
    ],
    product: SCRIPT,
    prints: "2 passed",
    faults: &[(
        "outside",
        &[("a.test.js", "test('one', () => {});\nafterAll(() => { throw Error('dropped'); });\n")],
    )],
    own_report: Some((
        &[
            ("jest.config.js", "module.exports = { reporters: ['default', './own.js'] };\n"),
            (
                "own.js",
                "module.exports = class { onRunComplete() { require('fs').mkdirSync('out'); require('fs').writeFileSync('out/own.txt', 'done'); } };\n",
            ),
        ],
        "out/own.txt",
    )),
};

pub const MOCHA: Sample = Sample {
    key: "mocha",
    command: "npx mocha",
    filter: "--grep adds",
    files: &[
        MANIFEST,
        (
            "test/till.js",
            "const { fee } = require('../fee.cjs');\nit('adds', () => {});\nit('rounds', () => require('assert').strictEqual(fee, 3));\n",
        ),
    ],
    product: SCRIPT,
    prints: "2 passing",
    faults: &[
        ("only", &[("test/a.js", "it.only('one', () => {});\n")]),
        (
            "outside",
            &[(
                "test/a.js",
                "describe('till', () => { before(() => { throw Error('dropped'); }); it('one', () => {}); });\n",
            )],
        ),
        ("stopped", &[("test/z.js", "it('quits', () => process.exit(0));\n")]),
    ],
    own_report: Some((
        &[(
            ".mocharc.json",
            r#"{"parallel": true, "reporter": "xunit", "reporter-option": ["output=out/own.xml"]}"#,
        )],
        "out/own.xml",
    )),
};

pub const PLAYWRIGHT: Sample = Sample {
    key: "playwright",
    command: "npx playwright test",
    filter: "--grep adds",
    files: &[
        MANIFEST,
        (
            "till.spec.js",
            "const { expect, test } = require('@playwright/test');\nconst { fee } = require('./fee.cjs');\ntest('adds', () => {});\ntest('rounds', () => expect(fee).toBe(3));\n",
        ),
    ],
    product: SCRIPT,
    prints: "2 passed",
    faults: &[
        ("only", &[("a.spec.js", "require('@playwright/test').test.only('one', () => {});\n")]),
        (
            "outside",
            &[
                ("playwright.config.js", "module.exports = { globalTeardown: './end.js' };\n"),
                ("end.js", "module.exports = () => { throw Error('dropped'); };\n"),
            ],
        ),
    ],
    own_report: Some((
        &[(
            "playwright.config.js",
            "module.exports = { reporter: [['junit', { outputFile: 'out/own.xml' }]] };\n",
        )],
        "out/own.xml",
    )),
};

pub const NODE: Sample = Sample {
    key: "node",
    command: "node --test",
    filter: "--test-name-pattern=adds",
    files: &[
        MANIFEST,
        (
            "till.test.js",
            "const { test } = require('node:test');\nconst { fee } = require('./fee.cjs');\ntest('adds', () => {});\ntest('rounds', () => require('assert').strictEqual(fee, 3));\n",
        ),
    ],
    product: SCRIPT,
    prints: "pass 2",
    faults: &[
        (
            "outside",
            &[(
                "a.test.js",
                "const { after, describe, test } = require('node:test');\ndescribe('till', () => { test('one', () => {}); after(() => { throw Error('dropped'); }); });\n",
            )],
        ),
        (
            "stopped",
            &[(
                "test/late.js",
                "const { test } = require('node:test');\ntest('waits', () => new Promise((end) => setTimeout(end, 200)));\ntest('quits', () => new Promise(() => setTimeout(process.exit, 200, 0)));\n",
            )],
        ),
    ],
    own_report: None,
};

pub const GO: Sample = Sample {
    key: "go",
    command: "go test ./...",
    filter: "-run Test_adds",
    files: &[
        ("go.mod", "module till\n\ngo 1.19\n"),
        (
            "till_test.go",
            "package till\n\nimport \"testing\"\n\nfunc Test_adds(t *testing.T) { t.Log(\"quiet\") }\n\nfunc Test_rounds(t *testing.T) {\n\tif fee != 3 {\n\t\tt.Errorf(\"the fee is %d\", fee)\n\t}\n}\n",
        ),
    ],
    product: ("fee.go", "package till\n\nvar fee = FEE\n"),
    prints: "ok  \ttill",
    faults: &[
        (
            "outside",
            &[(
                "main_test.go",
                "package till\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(3)\n}\n",
            )],
        ),
        (
            "stopped",
            &[(
                "a_test.go",
                "package till\n\nimport \"testing\"\n\nfunc Test_panics(t *testing.T) { panic(\"enough\") }\n",
            )],
        ),
    ],
    own_report: None,
};

pub const CARGO: Sample = Sample {
    key: "cargo",
    command: "cargo test -q",
    filter: "adds",
    files: &[
        (".cargo/config.toml", "[term]\nquiet = true\n"),
        ("Cargo.toml", "[package]\nname = \"till\"\nedition = \"2021\"\n"),
        (
            "tests/till.rs",
            "#[test]\nfn adds() {}\n\n#[test]\nfn rounds() {\n    assert_eq!(till::fee(), 3);\n}\n",
        ),
    ],
    product: ("src/lib.rs", "pub fn fee() -> u8 {\n    FEE\n}\n"),
    prints: "2 passed",
    faults: &[(
        "stopped",
        &[("tests/a.rs", "#[test]\nfn quits() {\n    std::process::exit(0);\n}\n")],
    )],
    own_report: None,
};

pub const NEXTEST: Sample = Sample {
    key: "nextest",
    command: "cargo nextest run",
    faults: &[(
        "stopped",
        &[("tests/a.rs", "#[test]\nfn aborts() {\n    std::process::abort();\n}\n")],
    )],
    own_report: Some((
        &[(".config/nextest.toml", "[profile.default.junit]\npath = \"own.xml\"\n")],
        "target/nextest/default/own.xml",
    )),
    ..CARGO
};
