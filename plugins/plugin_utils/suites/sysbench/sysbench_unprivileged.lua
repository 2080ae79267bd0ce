-- Precedes a user's script, which then runs as nobody in a folder of its own. sysbench has read the login by now.

do
  local ffi = require("ffi")
  ffi.cdef([[
    unsigned int benchlab_geteuid(void) asm("geteuid");
    int benchlab_setgroups(size_t count, const void *groups) asm("setgroups");
    int benchlab_setgid(unsigned int group) asm("setgid");
    int benchlab_setuid(unsigned int user) asm("setuid");
  ]])

  local NOBODY = 65534
  if ffi.C.benchlab_geteuid() == 0 then -- every thread reads this file, after the main one
    os.execute("chmod 600 login.cnf; find . ! -name login.cnf -exec chown --no-dereference 65534:65534 {} +")
    local group = tonumber(os.getenv("BENCHLAB_GROUP")) or NOBODY -- on the server, the one that reaches the socket
    assert(ffi.C.benchlab_setgroups(0, nil) == 0 and ffi.C.benchlab_setgid(group) == 0, "cannot change the group")
    assert(ffi.C.benchlab_setuid(NOBODY) == 0, "cannot become nobody")
  end
end
