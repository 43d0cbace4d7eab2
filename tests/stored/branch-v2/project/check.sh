[ "$(cat total.txt)" = 4 ] || failure='<failure message="the total is wrong"/>'
echo "<testsuite><testcase classname='till' name='adds_up'>$failure</testcase></testsuite>"
[ -z "$failure" ]
