---
import_path:
import_output:
import_host:
