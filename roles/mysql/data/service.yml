---
# What the rest of the collection knows of this service. plugins/plugin_utils/core/services.py explains the keys.
order: 2
firewalld_priority: -13306
packages: [mysql-server, mysql-server-8.0, mysql-server-core-8.0, mysql-community-server, mysql-community-server-core]
libraries: [libssl3, libssl3t64, openssl-libs]
costly: [mysql_page_size]
