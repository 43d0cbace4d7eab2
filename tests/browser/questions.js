// Questions in a reader's words, each with the place that answers it. They are model-labelled, and were
// written before the ranking was. Do not reword one to make it pass.
// A place is a page, which any of its sections stands for, or a page and an anchor.

export const manual = [
  ["how do I install it", "getting-started.html#install"],
  ["deploy the site with github actions", "publishing.html"],
  ["what do the exit codes mean", "commands.html"],
  ["change the colours and templates", "configuration.html#the-theme"],
  ["hide passwords in test output", "limits.html#credentials"],
  ["how big can a file be", "limits.html#limits"],
  ["migrating from mdbook", "writing.html#mdbook-books"],
  ["splitting tests across several CI machines", "runs.html#shards-and-environments"],
  ["mark a test as expected to fail", "declaring.html"],
  ["which tests are flaky", "history.html"],
  ["link a test to a requirement with a comment", "citations.html"],
  ["why is my release blocked", "verdicts.html#the-gate"],
  ["how fast is a build", "performance.html"],
  ["temporarily waiving a finding", "declaring.html#waive-a-finding"],
  ["does it work with docker contaners", "services.html#containers"],
];

export const example = [
  ["how much is the fee for returning a tool late", "10-product/lending.html#late-fees"],
  ["can two people book the same drill", "10-product/lending.html#LEND-R1"],
  ["what happens if I never collect my reservation", "10-product/lending.html#LEND-R2"],
  ["extending my loan", "10-product/lending.html#LEND-R7"],
  ["are texts sent at night", "10-product/messages.html#MSG-R2"],
  ["default PIN on the lockers", "10-product/lockers.html#LOCK-R3"],
  ["why did we decide to use lockers", "30-decisions/0002-collect-from-lockers.html"],
  ["when does a deploy get rolled back", "20-operations/deploying.html"],
  ["list of all decisions", "report/decisions.html"],
  ["are we ready to ship", "report/index.html"],
];
