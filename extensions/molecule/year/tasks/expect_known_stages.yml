---
- name: Compare --from and --until with the stages
  ansible.builtin.assert:
    that: year_first in year_stages[1:] and year_last in year_stages[year_stages.index(year_first):]
    fail_msg: The stages are {{ year_stages[1:] | join(', ') }}, in this order.
    quiet: true
