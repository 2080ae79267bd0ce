---
# What the rest of the collection knows of this service. plugins/plugin_utils/core/services.py explains the keys.
order: 1
firewalld_priority: -18080
packages: [nginx, nginx-common, nginx-core]
libraries: [libssl3, libssl3t64, openssl-libs]
costly: []
