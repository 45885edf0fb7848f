// The functions whose answer never changes. They ignore their arguments, and so
// are defined without the header.
#define SUCCEEDS(name) int hsaKmt##name(void) { return 0; }
#define UNSUPPORTED(name) int hsaKmt##name(void) { return 11; }

SUCCEEDS(OpenKFD)
SUCCEEDS(CloseKFD)
SUCCEEDS(RuntimeEnable)
SUCCEEDS(RuntimeDisable)
SUCCEEDS(ReleaseSystemProperties)
SUCCEEDS(SetMemoryPolicy)
SUCCEEDS(SetTrapHandler)
SUCCEEDS(GetTileConfig)
SUCCEEDS(RegisterMemoryWithFlags)
SUCCEEDS(DeregisterMemory)
SUCCEEDS(UnmapMemoryToGPU)
SUCCEEDS(UpdateQueue)
SUCCEEDS(DestroyEvent)

UNSUPPORTED(AllocQueueGWS)
UNSUPPORTED(RegisterGraphicsHandleToNodes)
UNSUPPORTED(RegisterSharedHandle)
UNSUPPORTED(RegisterSharedHandleToNodes)
UNSUPPORTED(ShareMemory)
UNSUPPORTED(SVMGetAttr)
UNSUPPORTED(SVMSetAttr)
UNSUPPORTED(SetMemoryUserData)
UNSUPPORTED(SetXNACKMode)
