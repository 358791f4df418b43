---
argument_specs:
  main:
    short_description: Hand the reports and the plan to AWX or ansible-runner
    version_added: 0.2.0
    description:
      - Gives the documents of this run to C(set_stats), as C(belay.preflight), C(belay.plan) and C(belay.verify).
      - Put it under C(always), so that it also publishes the report of a run that was stopped.
    options: {}
