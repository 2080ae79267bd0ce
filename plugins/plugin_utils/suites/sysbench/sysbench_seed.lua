-- Follows a script, and seeds sysbench from the kernel. By itself it seeds `run` with the second of the clock, so
-- processes that start together ask for the same rows; and other commands not at all, so each instalment of a load
-- would repeat the values of the last.

do
  local ffi = require("ffi")
  ffi.cdef([[
    extern int sb_rand_seed;
    void srandom(unsigned int seed);
  ]])

  if ffi.C.sb_rand_seed == 0 then -- every thread reads this file, after the main one
    local source = assert(io.open("/dev/urandom", "rb"))
    local a, b, c, d = source:read(4):byte(1, 4)
    source:close()
    ffi.C.sb_rand_seed = 1 + ((a % 64 * 256 + b) * 256 + c) * 256 + d
    ffi.C.srandom(ffi.C.sb_rand_seed)
  end
end
