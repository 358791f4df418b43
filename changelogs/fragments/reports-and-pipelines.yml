---
breaking_changes:
  - >-
    The text report starts with its verdict, where it used to end with it. Information and waived findings take a line
    or two, unless you run with ``-v``. The JSON, JUnit and HTML reports still have every finding in full.
  - >-
    Under a callback that programs read, text goes to standard error, and the task's result has the ``report``.
major_changes:
  - >-
    The playbook ``belay.k8s.waive`` turns today's findings into waivers with a reason and an expiry, so that only new
    ones stop a run. It never waives a finding that can mean lost data.
minor_changes:
  - >-
    A report lists the things to do, and shows a fix or an unreachable host once. A guard that takes more than 10 s
    says which hosts it is waiting for.
  - >-
    Reports name the cluster, the inventory, and the present and target version.
  - >-
    The role ``belay.k8s.publish`` gives the reports and the plan to ``set_stats``, for AWX and ansible-runner.
  - >-
    ``belay_plan_fail_on_findings`` makes a plan fail where the preflight would. The examples have a job for merge
    requests and a nightly drift check.
