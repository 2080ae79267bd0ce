-- Follows a workload's script. sysbench starts its clock once all its threads have connected and prepared their
-- statements. With --start-after they also wait until so many seconds after the launch, so that all processes and the
-- server's window cover the same time.

do
  local ffi = require("ffi")
  ffi.cdef([[
    int benchlab_setenv(const char *name, const char *value, int overwrite) asm("setenv");
    int benchlab_usleep(unsigned int microseconds) asm("usleep");
  ]])

  local function uptime()
    local file = assert(io.open("/proc/uptime"))
    local seconds = file:read("*n")
    file:close()
    return seconds
  end

  if sysbench.cmdline.options then -- a script that declares none gets every option as a global
    sysbench.cmdline.options.start_after = { "Seconds from the launch to the first event", 0 }
  end
  if not os.getenv("BENCHLAB_LAUNCHED") then -- the threads share nothing else with the main one
    ffi.C.benchlab_setenv("BENCHLAB_LAUNCHED", tostring(uptime()), 1)
  end

  local connect = thread_init
  function thread_init(...)
    if connect then
      connect(...)
    end
    local after = (sysbench.opt or _G).start_after or 0
    local left = tonumber(os.getenv("BENCHLAB_LAUNCHED")) + after - uptime()
    ffi.C.benchlab_usleep(math.max(0, left) * 1e6)
  end
end
