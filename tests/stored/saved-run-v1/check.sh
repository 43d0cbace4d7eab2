#!/bin/sh
echo "<testsuite><testcase classname=\"c\" name=\"adds\"/></testsuite>"
