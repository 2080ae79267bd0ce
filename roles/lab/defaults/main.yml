---
lab_name: lab
lab_address:
lab_load_clients:
lab_allow_control_node: false
lab_break_lease:
lab_bundle:
lab_lock_except: []
lab_portrait:
lab_other_variables: []
