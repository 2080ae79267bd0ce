import json

import pytest

from plugins.module_utils.mysql import layout
from plugins.module_utils.nginx import site
from plugins.module_utils.portrait.redaction import without_secrets
from plugins.module_utils.services.units import UNIT_DIR
from plugins.plugin_utils.portrait.reading import portrait
from plugins.plugin_utils.portrait.request import portrait_request
from tests.fixtures.portrait.planning import planned

MY_CNF = layout.config_path(layout.NAME)
PLANTED = [
    ("/proc/cmdline", "root=/dev/sda1 rd.iscsi.password=hunter2 bmc=hunter2 rootpw=hunter2 -- --join hunter2"),
    ("/proc/cmdline", 'ds=nocloud;s=http://seed/hunter2/ netroot=iscsi:u:hunter2@10.0.0.1::::iqn x="a hunter2"'),
    ("/proc/cmdline", "root=iscsi:u:hunter2@10.0.0.1::::iqn systemd.set_credential=k:hunter2 nvme.dhchap_key=hunter2"),
    ("/etc/fstab", "//u:hunter2@nas/x /mnt/x cifs password=hunter2 0 0"),
    ("/proc/mounts", "nas:/x /mnt/x ceph rw,name=admin,login=hunter2 0 0"),
    ("/proc/sys/net/ipv4/tcp_fastopen_key", "hunter2"),
    ("/proc/sys/net/ipv6/conf/all/stable_secret", "hunter2"),
    ("/proc/sys/kernel/core_pattern", "|/bin/upload hunter2"),
    ("/etc/sysctl.d/zz-benchlab-kernel.conf", "net.ipv4.tcp_fastopen_key = hunter2"),
    (
        "/etc/benchlab/kernel.json",
        json.dumps([{"tunable": "sysctl.net.ipv4.tcp_fastopen_key", "target": "", "value": "hunter2"}], indent=2),
    ),
    ("/etc/yum.repos.d/benchlab-mysql.repo", "baseurl=https://mirror/hunter2/el9\nproxy_password=hunter2"),
    (site.CONFIG, 'http { proxy_set_header X-Partner "hunter2"; }\nset $key hunter2;\n# the key is hunter2'),
    (site.CONFIG, "map $arg_k $ok {\n hunter2 1;\n}\nlocation /hunter2 { return 200 hunter2; }\nenv A=hunter2;"),
    (site.CONFIG, "ssl_certificate_key data:hunter2;\nsendfile on; # hunter2\nproxy_pass http://u:hunter2@b;"),
    (MY_CNF, "report-password=hunter2\nwsrep_sst_auth = u:hunter2\nloose_ldap_bind_root_pwd = 'a hunter2'"),
    (MY_CNF, "init_connect = \"SET @k = 'hunter2'\"\n# root's is hunter2\nport = 1 # or hunter2"),
    (f"{UNIT_DIR}/{site.NAME}.service", 'Environment="A=b" \\\n "LOGIN=hunter2"\nSetCredential=k:hunter2'),
    (f"{UNIT_DIR}/{layout.NAME}.service", "ExecStartPost=/bin/notify --token=hunter2 --password hunter2"),
    (layout.PASSWORD_FILE, "mysql-password=hunter2hunter2"),
    ("/srv/hunter2.txt", ""),
]


def test_no_planted_secret_is_captured(server):
    texts = {path: "\n".join(text for place, text in PLANTED if place == path) for path, _text in PLANTED}
    for path, text in texts.items():
        server.put(path, text)
    assert [line for line in server.capture().read_text().splitlines() if "hunter2" in line] == []


def test_comments_on_firewall_rules_and_a_variant_s_text_are_withheld(captured):
    seen = json.loads(captured)
    ours = "-A INPUT -s 192.0.2.1/32 -m comment --comment benchlab-nginx -j ACCEPT\n"
    seen["ports"]["firewall"] = {
        "iptables": f'{ours}-A INPUT -m comment --comment "knock with hunter2" -j DROP\n',
        "ufw": "22/tcp  ALLOW  Anywhere  # login hunter2\n",
        "nft": [{"rules": [{"comment": "hunter2"}, {"comment": "benchlab-mysql"}]}],
    }
    seen["variant"] = {"run": "r", "variant": {"nginx_directives": {"http": ["set $a hunter2"]}, "nginx_workers": 4}}
    clean = without_secrets(seen)
    assert "hunter2" not in json.dumps(clean)
    assert clean["ports"]["firewall"]["iptables"] == f"{ours}-A INPUT -m comment --comment (withheld) -j DROP\n"
    assert clean["variant"]["variant"]["nginx_workers"] == 4


@pytest.mark.parametrize("profile", ["stock", "tuned"])
@pytest.mark.parametrize("series", ["8.0", "8.4"])
def test_what_the_roles_write_is_kept_whole(captured, profile, series):
    variables = {"nginx_enabled": True, "nginx_profile": profile, "mysql_profile": profile, "mysql_series": series}
    variables |= {"mysql_enabled": True, "nginx_directives": {"http": ["gzip on", "client_max_body_size 8m"]}}
    server = portrait({"distribution": "rocky 9", "cores": 8, "nodes": 2})
    server.seen["packages"].update(
        dict.fromkeys(("mysql-server", "mysql", "mysql-community-server", "mysql-community-client"), "1")
    )
    build = {"engine": "MySQL", "version": f"{series}.40", "vendor": "", "error": None, "missing_libraries": []}
    server.seen["mysql"]["builds"]["/usr/sbin/mysqld"] = build
    plans, seen = planned(server, variables).plans, json.loads(captured)
    for state, job in (
        (seen["nginx"], plans["nginx"].apply["instance"]),
        (seen["mysql"]["instances"].setdefault("one", {}), plans["mysql"].apply["deploy"]["instances"][0]),
    ):
        state.update(config=job["config"], loaded=job["config"], unit=job["unit"])
    clean = without_secrets(seen, portrait_request()["comments"])
    assert (clean["nginx"], clean["mysql"]) == (seen["nginx"], seen["mysql"])
