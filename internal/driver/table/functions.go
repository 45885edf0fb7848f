package table

const (
	addNodeC   = "CUgraphNode *, CUgraph, const CUgraphNode *, size_t, "
	jitC       = "unsigned int, CUjit_option *, void **"
	occupancyC = "int *, int *, CUfunction, CUoccupancyB2DSize, size_t, int"
	tensorMapC = "CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *, const cuuint64_t *, " +
		"const cuuint32_t *, const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, " +
		"CUtensorMapFloatOOBfill"
)

// Functions lists the driver's entry points. Each is bound at a version that CUDA 12.0 has,
// if there is one.
var Functions = []Function{
	// The driver and its devices.
	{"Init", "", 2000, 0, "flags uint", "", "starts the driver. The flags must be 0."},
	{"DriverGetVersion", "", 2020, 0, "out version int", "", "returns the CUDA release that the driver supports, as 1000*major + 10*minor."},
	{"GetErrorName", "", 6000, OwnNative, "code Result, out name string", "", "returns the name of a result."},
	{"GetErrorString", "", 6000, OwnNative, "code Result, out description string", "", "returns the description of a result."},
	{"DeviceGet", "", 2000, 0, "out dev Device, ordinal int", "", "returns the device with this number."},
	{"DeviceGetCount", "", 2000, 0, "out count int", "", "returns the number of devices."},
	{"DeviceGetName", "", 2000, OwnNative, "out name string, dev Device", "char *, int, CUdevice", "returns the product name of a device."},
	{"DeviceGetAttribute", "", 2000, 0, "out value int, attr DeviceAttribute, dev Device", "", "returns one property of a device."},
	{"DeviceComputeCapability", "", 2000, 0, "out major int, out minor int, dev Device", "", "returns the architecture of a device, such as 9, 0."},
	{"DeviceTotalMem", "_v2", 3020, 0, "out bytes size, dev Device", "", "returns the size of a device's memory."},
	{"DeviceCanAccessPeer", "", 4000, 0, "out can bool, dev Device, peer Device", "", "reports whether kernels on dev can be given access to peer's memory."},

	// Contexts.
	{"DevicePrimaryCtxRetain", "", 7000, OwnNative, "out ctx Context, dev Device", "", "returns a device's primary context, the one that package gpu uses, and starts it if need be."},
	{"DevicePrimaryCtxRelease", "_v2", 11000, OwnNative | Blocks | Revokes, "dev Device", "", "undoes one DevicePrimaryCtxRetain. The last one resets the context."},
	{"DevicePrimaryCtxReset", "_v2", 11000, OwnNative | OwnPublic | Blocks | Revokes, "dev Device", "", "destroys all that a device's primary context holds."},
	{"DevicePrimaryCtxSetFlags", "_v2", 11000, 0, "dev Device, flags CtxFlags", "", "sets the flags of a device's primary context."},
	{"DevicePrimaryCtxGetState", "", 7000, 0, "dev Device, out flags CtxFlags, out active bool", "", "returns the flags of a device's primary context, and whether it is started."},
	{"CtxCreate", "_v2", 3020, OwnNative | OwnPublic, "out ctx Context, flags CtxFlags, dev Device", "", "makes a context."},
	{"CtxDestroy", "_v2", 4000, OwnNative | OwnPublic | Blocks | Revokes, "ctx Context", "", "destroys a context and all that it holds."},
	{"CtxGetCurrent", "", 4000, Stack, "out ctx Context", "", ""},
	{"CtxSetCurrent", "", 4000, Stack, "ctx Context", "", ""},
	{"CtxPushCurrent", "_v2", 4000, Stack, "ctx Context", "", ""},
	{"CtxPopCurrent", "_v2", 4000, Stack, "out ctx Context", "", ""},
	{"CtxGetDevice", "", 2000, InContext, "out dev Device", "", "returns the device of the context."},
	{"CtxSynchronize", "", 2000, InContext | Blocks, "", "", "waits for all the work of the context."},
	{"CtxGetLimit", "", 3010, InContext, "out value size, limit Limit", "", "returns a resource limit."},
	{"CtxSetLimit", "", 3010, InContext | Blocks | Revokes, "limit Limit, value size", "", "sets a resource limit."},
	{"CtxEnablePeerAccess", "", 4000, InContext, "peer Context, flags uint", "", "lets the context's kernels use peer's memory. The flags must be 0."},
	{"CtxDisablePeerAccess", "", 4000, InContext | Blocks, "peer Context", "", "undoes CtxEnablePeerAccess."},

	// Device memory.
	{"MemGetInfo", "_v2", 3020, InContext, "out free size, out total size", "", "returns the free and the total bytes of the device's memory."},
	{"MemAlloc", "_v2", 3020, InContext, "out ptr DevicePtr, bytes size", "", "allocates device memory and does not clear it."},
	{"MemAllocManaged", "", 6000, InContext, "out ptr DevicePtr, bytes size, flags MemAttachFlags", "", "allocates memory that the driver moves between the host and the devices."},
	{"MemFree", "_v2", 3020, InContext | Blocks | Revokes, "ptr DevicePtr", "", "frees what MemAlloc or MemAllocManaged returned."},
	{"MemGetAddressRange", "_v2", 3020, InContext, "out base DevicePtr, out bytes size, ptr DevicePtr", "", "returns the allocation that ptr points into."},
	{"PointerGetAttribute", "", 4000, InContext | OwnNative, "out value uint64, attr PointerAttribute, ptr DevicePtr", "void *, CUpointer_attribute, CUdeviceptr", "returns one property of an address, widened to 64 bits."},
	{"IpcGetMemHandle", "", 4010, InContext, "out handle IpcMemHandle, ptr DevicePtr", "", "returns a name by which another process can open an allocation."},
	{"IpcOpenMemHandle", "_v2", 11000, InContext | OwnNative, "out ptr DevicePtr, handle IpcMemHandle, flags IpcMemFlags", "", "maps another process's allocation."},
	{"IpcCloseMemHandle", "", 4010, InContext | Blocks | Revokes, "ptr DevicePtr", "", "undoes IpcOpenMemHandle."},

	// Host memory.
	{"MemHostAlloc", "", 2020, InContext | OwnNative | OwnWire, "out mem host, bytes size, flags HostAllocFlags", "void **, size_t, unsigned int", "allocates pinned host memory, which the garbage collector does not free."},
	{"MemFreeHost", "", 2000, InContext | OwnNative | OwnWire | Blocks | Revokes, "mem host", "void *", "frees what MemHostAlloc returned."},
	{"MemHostRegister", "_v2", 6050, InContext | OwnNative, "mem host, flags HostRegisterFlags", "void *, size_t, unsigned int", "pins ordinary memory and keeps it alive until MemHostUnregister."},
	{"MemHostUnregister", "", 4000, InContext | OwnNative | Blocks | Revokes, "mem host", "void *", "undoes MemHostRegister."},
	{"MemHostGetDevicePointer", "_v2", 3020, InContext, "out ptr DevicePtr, mem host, flags uint", "CUdeviceptr *, void *, unsigned int", "returns the address at which kernels see pinned memory. The flags must be 0."},
	{"MemHostGetFlags", "", 2030, InContext, "out flags HostAllocFlags, mem host", "unsigned int *, void *", "returns the flags of pinned memory."},

	// Copies and fills.
	{"MemcpyHtoD", "_v2", 3020, InContext | OwnNative | Blocks, "dst DevicePtr, src host", "CUdeviceptr, const void *, size_t", "copies all of src to the device."},
	{"MemcpyDtoH", "_v2", 3020, InContext | OwnNative | Blocks, "dst host, src DevicePtr", "void *, CUdeviceptr, size_t", "fills dst from the device."},
	{"MemcpyDtoD", "_v2", 3020, InContext | Queues, "dst DevicePtr, src DevicePtr, bytes size", "", "copies device memory, in the default stream."},
	{"MemcpyPeer", "", 4000, InContext | Blocks, "dst DevicePtr, dstCtx Context, src DevicePtr, srcCtx Context, bytes size", "", "copies between two contexts."},
	{"MemcpyHtoDAsync", "_v2", 3020, InContext | OwnNative | Queues, "dst DevicePtr, src host, stream Stream", "CUdeviceptr, const void *, size_t, CUstream", "queues a copy of src to the device. It waits for the copy unless src is pinned."},
	{"MemcpyDtoHAsync", "_v2", 3020, InContext | OwnNative | Queues, "dst host, src DevicePtr, stream Stream", "void *, CUdeviceptr, size_t, CUstream", "queues a copy from the device to dst. It waits for the copy unless dst is pinned."},
	{"MemcpyDtoDAsync", "_v2", 3020, InContext | Queues, "dst DevicePtr, src DevicePtr, bytes size, stream Stream", "", "queues a copy of device memory."},
	{"MemcpyPeerAsync", "", 4000, InContext | Queues, "dst DevicePtr, dstCtx Context, src DevicePtr, srcCtx Context, bytes size, stream Stream", "", "queues a copy between two contexts."},
	{"MemsetD8", "_v2", 3020, InContext | Queues, "dst DevicePtr, value uint8, n size", "", "sets n bytes, in the default stream."},
	{"MemsetD16", "_v2", 3020, InContext | Queues, "dst DevicePtr, value uint16, n size", "", "sets n 16-bit words, in the default stream."},
	{"MemsetD32", "_v2", 3020, InContext | Queues, "dst DevicePtr, value uint32, n size", "", "sets n 32-bit words, in the default stream."},
	{"MemsetD8Async", "", 3020, InContext | Queues, "dst DevicePtr, value uint8, n size, stream Stream", "", "queues the setting of n bytes."},
	{"MemsetD16Async", "", 3020, InContext | Queues, "dst DevicePtr, value uint16, n size, stream Stream", "", "queues the setting of n 16-bit words."},
	{"MemsetD32Async", "", 3020, InContext | Queues, "dst DevicePtr, value uint32, n size, stream Stream", "", "queues the setting of n 32-bit words."},

	// Tensor maps.
	{"TensorMapEncodeTiled", "", 12000, InContext | OwnNative,
		"out tensorMap TensorMap, dataType TensorMapDataType, address DevicePtr, sizes ints, strides ints, box ints, " +
			"steps ints, interleave TensorMapInterleave, swizzle TensorMapSwizzle, promotion TensorMapL2Promotion, " +
			"fill TensorMapFloatOOBFill", tensorMapC,
		"describes a tensor to the bulk copies of sm_90. Each list starts with the innermost axis, " +
			"which strides, in bytes, leaves out."},

	// Streams and events.
	{"StreamCreate", "", 2000, InContext, "out stream Stream, flags StreamFlags", "", "makes a stream."},
	{"StreamDestroy", "_v2", 4000, InContext | Destroys | Revokes, "stream Stream", "", "destroys a stream once its work is done."},
	{"StreamQuery", "", 2000, InContext, "stream Stream", "", "fails with CUDA_ERROR_NOT_READY while the stream has work."},
	{"StreamSynchronize", "", 2000, InContext | Blocks, "stream Stream", "", "waits for the work of a stream."},
	{"StreamWaitEvent", "", 3020, InContext | Queues, "stream Stream, event Event, flags uint", "", "makes the stream's later work wait for an event."},
	{"EventCreate", "", 2000, InContext, "out event Event, flags EventFlags", "", "makes an event."},
	{"EventDestroy", "_v2", 4000, InContext | Destroys | Revokes, "event Event", "", "destroys an event."},
	{"EventRecord", "", 2000, InContext | Queues, "event Event, stream Stream", "", "places an event after the work that the stream has now."},
	{"EventQuery", "", 2000, InContext, "event Event", "", "fails with CUDA_ERROR_NOT_READY until the work before the event is done."},
	{"EventSynchronize", "", 2000, InContext | Blocks, "event Event", "", "waits for the work before an event."},
	{"EventElapsedTime", "", 2000, InContext, "out milliseconds float32, start Event, end Event", "", "returns the time between two events that have happened."},

	// Graphs.
	{"GraphCreate", "", 10000, InContext, "out graph Graph, flags uint", "",
		"makes an empty graph. The flags must be 0."},
	{"GraphDestroy", "", 10000, InContext | Destroys, "graph Graph", "", "destroys a graph and its nodes."},
	{"GraphAddKernelNode", "_v2", 12000, InContext | OwnNative | OwnPublic,
		"out node GraphNode, graph Graph, after nodes, f Function, grid dims, block dims, sharedBytes uint, params data",
		addNodeC + "const CUDA_KERNEL_NODE_PARAMS_v2 *", "adds a launch that waits for the given nodes."},
	{"GraphAddMemsetNode", "", 10000, InContext | OwnNative,
		"out node GraphNode, graph Graph, after nodes, dst DevicePtr, value uint32, elementSize uint, n size",
		addNodeC + "const CUDA_MEMSET_NODE_PARAMS_v1 *, CUcontext",
		"adds the setting of n elements of 1, 2 or 4 bytes, which waits for the given nodes."},
	{"GraphAddMemcpyNode", "", 10000, InContext | OwnNative,
		"out node GraphNode, graph Graph, after nodes, dst DevicePtr, src DevicePtr, bytes size",
		addNodeC + "const CUDA_MEMCPY3D_v2 *, CUcontext", "adds a copy of device memory that waits for the given nodes."},
	{"GraphInstantiateWithFlags", "", 11040, InContext | OwnNative | Blocks, "out exec GraphExec, graph Graph, flags size",
		"CUgraphExec *, CUgraph, unsigned long long",
		"readies a graph for launching. Later changes to the graph do not reach the result."},
	{"GraphLaunch", "", 10000, InContext | Queues, "exec GraphExec, stream Stream", "",
		"queues all the work of a graph, after its earlier launches."},
	{"GraphExecDestroy", "", 10000, InContext | Destroys | Revokes, "exec GraphExec", "",
		"destroys a graph that was readied, once its launches have ended."},

	// Modules and links.
	{"ModuleLoadDataEx", "", 2010, InContext | OwnNative | OwnPublic | Blocks, "out module Module, out log log, image data, options options", "CUmodule *, const void *, " + jitC, "loads PTX, a cubin or a fatbin."},
	{"ModuleUnload", "", 2000, InContext | Destroys | Blocks | Revokes, "module Module", "", "unloads a module."},
	{"ModuleGetFunction", "", 2000, InContext | Blocks, "out f Function, module Module, name string", "", "finds a kernel by name."},
	{"ModuleGetGlobal", "_v2", 3020, InContext, "out ptr DevicePtr, out bytes size, module Module, name string", "", "finds a .global or .const variable by name."},
	{"LinkCreate", "_v2", 6050, InContext | OwnNative | OwnPublic | Blocks, "out link LinkState, options options", jitC + ", CUlinkState *", "starts a link."},
	{"LinkAddData", "_v2", 6050, InContext | OwnNative | OwnPublic | Blocks, "out log log, link LinkState, kind JITInputType, data data, name string, options options", "CUlinkState, CUjitInputType, void *, size_t, const char *, " + jitC, "adds an input to a link. The log is the whole link's so far."},
	{"LinkAddFile", "_v2", 6050, InContext | OwnNative | OwnPublic | Blocks, "out log log, link LinkState, kind JITInputType, path string, options options", "CUlinkState, CUjitInputType, const char *, " + jitC, "adds a file to a link."},
	{"LinkComplete", "", 5050, InContext | OwnNative | OwnPublic | Blocks, "out image data, out log log, link LinkState", "CUlinkState, void **, size_t *", "links the inputs and returns an image for ModuleLoadDataEx."},
	{"LinkDestroy", "", 5050, InContext | OwnNative | OwnPublic | Blocks, "link LinkState", "", "ends a link."},

	// Kernels.
	{"FuncGetAttribute", "", 2020, InContext, "out value int, attr FuncAttribute, f Function", "", "returns one property of a kernel."},
	{"FuncGetParamInfo", "", 12040, InContext, "f Function, index size, out offset size, out bytes size", "", "returns the place of a kernel's parameter in the parameter buffer. It needs CUDA 12.4."},
	{"FuncSetAttribute", "", 9000, InContext | Revokes, "f Function, attr FuncAttribute, value int", "", "sets one property of a kernel, such as its limit of dynamic shared memory."},
	{"FuncSetCacheConfig", "", 3000, InContext, "f Function, config FuncCache", "", "says whether a kernel prefers cache or shared memory."},
	{"LaunchKernel", "", 4000, InContext | OwnNative | OwnPublic | Queues, "f Function, grid dims, block dims, sharedBytes uint, stream Stream, params data", "CUfunction, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, CUstream, void **, void **", "queues a kernel. The parameters lie in one buffer, which it does not keep."},
	{"LaunchCooperativeKernel", "", 9000, InContext | OwnNative | OwnPublic,
		"f Function, grid dims, block dims, sharedBytes uint, stream Stream, params data, offsets ints",
		"CUfunction, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, CUstream, void **",
		"is LaunchKernel for blocks that must all run at once. It needs the offset of each parameter."},
	{"OccupancyMaxActiveBlocksPerMultiprocessor", "", 6050, InContext, "out blocks int, f Function, blockSize int, sharedBytes size", "", "returns how many such blocks one multiprocessor holds at once."},
	{"OccupancyMaxPotentialBlockSize", "", 6050, InContext | OwnNative | OwnPublic, "out minGridSize int, out blockSize int, f Function, sharedBytes size, blockSizeLimit int", occupancyC, "suggests the block size that fills a multiprocessor best, and the blocks that fill the device."},
	{"OccupancyMaxPotentialBlockSizeWithFlags", "", 7000, InContext | OwnNative | OwnPublic, "out minGridSize int, out blockSize int, f Function, sharedBytes size, blockSizeLimit int, flags OccupancyFlags", occupancyC + ", unsigned int", "is OccupancyMaxPotentialBlockSize with flags."},
	{"ProfilerStart", "", 4000, InContext, "", "", "tells an attached profiler to start collecting."},
	{"ProfilerStop", "", 4000, InContext, "", "", "tells an attached profiler to stop collecting."},
}
