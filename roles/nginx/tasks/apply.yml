---
- name: Let nginx through the firewall and the security modules
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: access
  when: __lab_plan.apply.access is defined

- name: Send the site and its documents
  benchlab.poc.nginx_site:
    work: "{{ __lab_plan.apply.site }}"
  when: __lab_plan.apply.site is defined

- name: Validate, install, start and prove nginx
  benchlab.poc.nginx_instance:
    program: "{{ __lab_plan.apply.instance.program }}"
    config: "{{ __lab_plan.apply.instance.config }}"
    unit: "{{ __lab_plan.apply.instance.unit }}"
    home: "{{ __lab_plan.apply.instance.home }}"
    sizes: "{{ __lab_plan.apply.instance.sizes }}"
    urls: "{{ __lab_plan.apply.instance.urls }}"
  when: __lab_plan.apply.instance is defined

- name: Prove that the clients reach nginx
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: reach
  when: __lab_plan.apply.reach is defined
