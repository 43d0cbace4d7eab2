<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="3" skipped="0" failures="1" errors="0" uuid="6b5524e7-bda0-4249-bd7a-fe7a86f722ef" time="0.021">
    <testsuite name="till::till" tests="3" skipped="0" errors="0" failures="1">
        <testcase name="group::inner::odd" classname="till::till" time="0.008">
            <failure message="thread &apos;group::inner::odd&apos; (2468) panicked at tests/till.rs:11:13" type="test failure with exit code 101">thread &apos;group::inner::odd&apos; (2468) panicked at tests/till.rs:11:13:
assertion `left == right` failed
  left: 4
 right: 3
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
started Instant { tv_sec: 4102, tv_nsec: 759268700 }
test group::inner::odd ... FAILED

failures:

failures:
    group::inner::odd

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;group::inner::odd&apos; (2468) panicked at tests/till.rs:11:13:
assertion `left == right` failed
  left: 4
 right: 3
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="group::inner::odd_but_later" classname="till::till" time="0.011"/>
        <testcase name="first" classname="till::till" time="0.021"/>
    </testsuite>
</testsuites>
