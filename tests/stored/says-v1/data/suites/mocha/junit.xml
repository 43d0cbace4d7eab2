<testsuites name="proofbook">
<testsuite hostname="">
<testcase classname="test/till.js" name="first" file="test/till.js" time="0.000" status="passed"></testcase>
<testcase classname="test/till.js" name="till (a+b) &gt; --inner &gt; -odd [x]* é|$" file="test/till.js" time="0.001" status="failed"><failure message="not equal">Error: not equal
    at equal (test/till.js:3:117)
    at Context.&lt;anonymous&gt; (test/till.js:11:7)
    at process.processImmediate (node:internal/timers:483:21)

Expected: {
  &quot;a&quot;: 1
  &quot;b&quot;: 2
  &quot;c&quot;: 3
  &quot;d&quot;: 4
  &quot;e&quot;: 5
  &quot;f&quot;: 6
  &quot;g&quot;: 7
  &quot;h&quot;: {
    &quot;i&quot;: {
      &quot;j&quot;: {
        &quot;fee&quot;: 3
      }
    }
  }
}
Actual: {
  &quot;a&quot;: 1
  &quot;b&quot;: 2
  &quot;c&quot;: 3
  &quot;d&quot;: 4
  &quot;e&quot;: 5
  &quot;f&quot;: 6
  &quot;g&quot;: 7
  &quot;h&quot;: {
    &quot;i&quot;: {
      &quot;j&quot;: {
        &quot;fee&quot;: 4
      }
    }
  }
}</failure>
</testcase>
<testcase classname="test/till.js" name="till (a+b) &gt; --inner &gt; later" file="test/till.js" time="0.000" status="passed"></testcase>
</testsuite>
</testsuites>
