from plugins.plugin_utils._installers.rehearsal.disclosure import variables_in, with_owners
from plugins.plugin_utils._installers.rehearsal.values import Reading


def test_what_another_hosts_variable_is_made_of_belongs_to_that_host():
    theirs = Reading("b", "b", "main_ip", "cp3", inputs=(Reading("b", "b", "ip"),))
    line = Reading("a,b", "", inputs=(Reading("a", "a", "access_ip"), theirs))
    owners = {one.name: one.host for one in with_owners(variables_in([line]))}
    assert owners == {"main_ip": "cp3", "ip": "cp3", "access_ip": ""}
