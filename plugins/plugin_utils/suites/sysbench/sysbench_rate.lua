-- Follows a workload's script at a fixed rate. When its queue overflows, sysbench gives up with the exit code of a
-- failure. That is an answer about the server, so the code is always 0, and the suite reads the FATAL lines.

do
  local ffi = require("ffi")
  ffi.cdef([[ int benchlab_fflush(void *stream) asm("fflush"); ]])

  local finish = done
  function done()
    if finish then
      finish()
    end
    ffi.C.benchlab_fflush(nil)
    os.exit(0)
  end
end
