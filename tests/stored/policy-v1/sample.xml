<testsuite><testcase classname="c" name="a"/><testcase classname="c" name="b"><failure message="one short"/></testcase></testsuite>
