# Writes the files beside it, so that the tests compare with NumPy itself.
import numpy as np

a = np.arange(-3, 9).reshape(2, 3, 2)
for dtype in ["f2", "f4", "i8"]:
    np.save(dtype, a.astype(dtype))
np.save("big-endian", a.astype(">f8"))
np.save("fortran", np.asfortranarray(a.astype("i2")))
np.save("scalar", np.array(1 + 2j, dtype=">c8"))
with open("version2.npy", "wb") as f:
    np.lib.format.write_array(f, a.astype("i1"), version=(2, 0))
np.save("no-axes", np.float32(2.5))
np.savez("stored", weights=a.astype("f2"), step=np.int64(7))
np.savez_compressed("deflated", **{"layer/größe": np.asfortranarray(a.astype(">i4"))})
