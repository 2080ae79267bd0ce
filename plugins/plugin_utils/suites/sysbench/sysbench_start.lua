-- Follows a workload's script. sysbench starts its clock once all its threads have connected and prepared their
-- statements. With --start-after they also wait until so many seconds after the launch, so that all processes and the
-- server's window cover the same time.

do
  local ffi = require("ffi")
  ffi.cdef([[
    int setenv(const char *name, const char *value, int overwrite);
    int usleep(unsigned int microseconds);
  ]])

  local function uptime()
    local file = assert(io.open("/proc/uptime"))
    local seconds = file:read("*n")
    file:close()
    return seconds
  end

  sysbench.cmdline.options.start_after = { "Seconds from the launch to the first event", 0 }
  if not os.getenv("BENCHLAB_LAUNCHED") then -- the threads share nothing else with the main one
    ffi.C.setenv("BENCHLAB_LAUNCHED", tostring(uptime()), 1)
  end

  local connect = thread_init
  function thread_init()
    connect()
    local left = tonumber(os.getenv("BENCHLAB_LAUNCHED")) + sysbench.opt.start_after - uptime()
    ffi.C.usleep(math.max(0, left) * 1e6)
  end
end
