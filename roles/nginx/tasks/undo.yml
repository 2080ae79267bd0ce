---
- name: Close the ports and drop the security rules of nginx
  ansible.builtin.include_role:
    name: benchlab.poc.lab
    tasks_from: access
  when: __lab_plan.apply.access is defined

- name: Stop nginx and remove its files
  benchlab.poc.service_files:
    stop: [benchlab-nginx.service]
    files: "{{ __lab_plan.apply.files }}"
    prune: "{{ __lab_plan.apply.prune }}"

- name: Remove the documents of the site
  benchlab.poc.nginx_site:
    work: "{{ __lab_plan.apply.site }}"
  when: __lab_plan.apply.site is defined
