<testsuite name="pytest" timestamp="2026-06-06T01:00:00Z"><testcase classname="c" name="a"><failure message="one short"/></testcase></testsuite>
