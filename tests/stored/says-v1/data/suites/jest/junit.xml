<testsuites name="proofbook">
<testsuite hostname="">
<testcase classname="till.test.js" name="first" file="till.test.js" time="0.003" status="passed"></testcase>
<testcase classname="till.test.js" name="till (a+b) &gt; --inner &gt; -odd [x]* é|$" file="till.test.js" time="0.009" status="failed"><failure message="Error: expect(received).toEqual(expected) // deep equality&#10;&#10;- Expected  - 1&#10;+ Received  + 1&#10;&#10;@@ -7,10 +7,10 @@&#10;    &quot;f&quot;: 6,&#10;    &quot;g&quot;: 7,&#10;    &quot;h&quot;: Object {&#10;      &quot;i&quot;: Object {&#10;        &quot;j&quot;: Object {&#10;-         &quot;fee&quot;: 3,&#10;+         &quot;fee&quot;: 4,&#10;        },&#10;      },&#10;    },&#10;  }">Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

@@ -7,10 +7,10 @@
    &quot;f&quot;: 6,
    &quot;g&quot;: 7,
    &quot;h&quot;: Object {
      &quot;i&quot;: Object {
        &quot;j&quot;: Object {
-         &quot;fee&quot;: 3,
+         &quot;fee&quot;: 4,
        },
      },
    },
  }
    at toEqual (/project/till.test.js:3:35)
    at Object.equal (/project/till.test.js:11:7)
    at Promise.finally.completed (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/tools/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/tools/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/tools/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/tools/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/tools/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/tools/node_modules/jest-runner/build/index.js:315:7)</failure>
</testcase>
<testcase classname="till.test.js" name="till (a+b) &gt; --inner &gt; later" file="till.test.js" time="0.001" status="passed"></testcase>
</testsuite>
</testsuites>
