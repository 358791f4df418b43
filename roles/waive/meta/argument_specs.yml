---
argument_specs:
  main:
    short_description: Accept today's findings for a while, so that only new ones stop a run
    version_added: 0.2.0
    description:
      - Runs a preflight or a verify, and writes a waiver for each error and warning to a file on the controller.
      - It waives no finding that can mean lost data, and nothing that is unknown. It fails if those still stop the run.
      - It also takes the variables of the roles C(belay.k8s.preflight) and C(belay.k8s.verify).
    options:
      belay_waive_reason:
        description: Why the findings are accepted. Every report shows it. Nothing is waived without one.
        type: str
      belay_waive_days:
        description: For how many days after today the new waivers count, at most 366.
        type: int
        default: 30
      belay_waive_stage:
        description: Whose findings to waive.
        type: str
        choices: [preflight, verify]
        default: preflight
      belay_waivers_file:
        description:
          - The file on the controller that C(belay.k8s.waive) writes. Each of its waivers covers one finding.
          - By default C(.belay-waivers.NAME.yml) beside the inventory's file C(NAME.ini) or C(NAME.yml).
        type: path
        version_added: 0.2.0
