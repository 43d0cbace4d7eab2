<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="first" file="till.test.js" time="0.001512" classname="test"/>
	<testsuite name="till (a+b)" time="0.004125" disabled="0" errors="0" tests="1" failures="1" skipped="0">
		<testsuite name="--inner" time="0.003787" disabled="0" errors="0" tests="2" failures="1" skipped="0">
			<testcase name="-odd [x]* é|$" file="till.test.js" time="0.003093" classname="test" failure="Expected values to be strictly deep-equal:+ actual - expected ... Lines skipped  {    a: 1,...      i: {        j: {+         fee: 4-         fee: 3        }      }    }  }">
				<failure type="testCodeFailure" message="Expected values to be strictly deep-equal:+ actual - expected ... Lines skipped  {    a: 1,...      i: {        j: {+         fee: 4-         fee: 3        }      }    }  }">
Error [ERR_TEST_FAILURE]: Expected values to be strictly deep-equal:
+ actual - expected ... Lines skipped

  {
    a: 1,
...
      i: {
        j: {
+         fee: 4
-         fee: 3
        }
      }
    }
  }
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  + actual - expected ... Lines skipped
  
    {
      a: 1,
  ...
        i: {
          j: {
  +         fee: 4
  -         fee: 3
          }
        }
      }
    }
      at TestContext.&lt;anonymous> (/project/till.test.js:12:7)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: [Object] },
    expected: { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: [Object] },
    operator: 'deepStrictEqual'
  }
}
				</failure>
			</testcase>
			<testcase name="later" file="till.test.js" time="0.000182" classname="test"/>
		</testsuite>
	</testsuite>
	<!-- tests 3 -->
	<!-- suites 2 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 217.672144 -->
</testsuites>
