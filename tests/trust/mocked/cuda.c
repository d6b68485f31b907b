// The CUDA driver, NVRTC and cuFFT in one library. It copies and keeps books, but runs no kernel.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, UNAVAILABLE = 46, INVALID_CONTEXT = 201, NOT_SUPPORTED = 801 };

// What the test reads and sets.
size_t in_use, budget = SIZE_MAX, transforms, plan_status;

static long setting(const char* name, long otherwise) {
    return getenv(name) ? atol(getenv(name)) : otherwise;
}

// Each allocation follows its size.
static int take(void** memory, size_t bytes) {
    if (in_use + bytes > budget) return OUT_OF_MEMORY;
    size_t* block = calloc(1, sizeof(size_t) + bytes);
    in_use += *block = bytes;
    *memory = block + 1;
    return 0;
}

static int give_back(void* memory) {
    size_t* block = (size_t*)memory - 1;
    in_use -= *block;
    free(block);
    return 0;
}

// The driver.

static __thread void* current;
static char *pinned, *pinned_end;

#define SETS(out, value) { *(out) = (value); return 0; }
#define IN_CONTEXT(status) { return current ? (status) : INVALID_CONTEXT; }

int cuInit(unsigned flags) { return setting("MOCK_START", 0); }
int cuDriverGetVersion(int* version) SETS(version, setting("MOCK_DRIVER", 13000))
int cuGetErrorString(int status, const char** text) SETS(text, "a mock's error")
int cuDeviceGetCount(int* count) SETS(count, setting("MOCK_GPUS", 1))
int cuDeviceGet(int* device, int ordinal) SETS(device, ordinal)
int cuDeviceGetName(char* name, int room, int device) { return !strcpy(name, "Mock"); }
int cuDeviceTotalMem_v2(size_t* bytes, int device) SETS(bytes, 1 << 30)

int cuDeviceGetAttribute(int* value, int which, int device) {
    switch (which) {
    case 1: case 39: SETS(value, 1024)             // threads
    case 8: case 81: case 82: SETS(value, 49152)   // shared memory and registers
    case 16: SETS(value, 4)                        // multiprocessors
    case 75: SETS(value, setting("MOCK_ARCHITECTURE", 90) / 10)
    case 76: SETS(value, setting("MOCK_ARCHITECTURE", 90) % 10)
    case 88: SETS(value, setting("MOCK_READS_PAGEABLE", 0))
    default: return INVALID_VALUE;
    }
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
    if (device == setting("MOCK_BUSY_GPU", -1)) return UNAVAILABLE;
    SETS(context, &budget)
}

int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuCtxSetCurrent(void* context) SETS(&current, context)
int cuStreamCreate(void** stream, unsigned flags) IN_CONTEXT(0)
int cuStreamDestroy_v2(void* stream) IN_CONTEXT(0)
// It has no graphs, so a replay launches its kernels one by one.
int cuStreamBeginCapture_v2(void* stream, int mode) IN_CONTEXT(NOT_SUPPORTED)
int cuStreamSynchronize(void* stream) IN_CONTEXT(0)
int cuEventCreate(void** event, unsigned flags) IN_CONTEXT(0)
int cuEventRecord(void* event, void* stream) IN_CONTEXT(0)
int cuEventSynchronize(void* event) IN_CONTEXT(0)
int cuEventDestroy_v2(void* event) IN_CONTEXT(0)
int cuMemAlloc_v2(void** memory, size_t bytes) IN_CONTEXT(take(memory, bytes))
int cuMemFree_v2(void* memory) IN_CONTEXT(give_back(memory))
int cuMemsetD8Async(void* to, int byte, size_t bytes, void* stream) IN_CONTEXT(!memset(to, byte, bytes))
int cuMemcpyDtoHAsync_v2(void* to, void* from, size_t bytes, void* stream) IN_CONTEXT(!memcpy(to, from, bytes))
int cuMemcpyPeerAsync(void* to, void* own, void* from, void* other, size_t bytes, void* stream) IN_CONTEXT(!memcpy(to, from, bytes))

int cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
    pinned_end = (pinned = *memory = malloc(bytes)) + bytes;
    IN_CONTEXT(0)
}

// A GPU that reaches pageable memory may read it after this returns, when it has been freed.
int cuMemcpyHtoDAsync_v2(void* to, char* from, size_t bytes, void* stream) {
    if (setting("MOCK_READS_PAGEABLE", 0) && (from < pinned || from >= pinned_end)) return INVALID_VALUE;
    IN_CONTEXT(!memcpy(to, from, bytes))
}

// A binary is its source. A real driver may crash on one that is cut short, so this one does.
int cuModuleLoadData(void** module, const char* image) {
    if (!strstr(image, "skel_main")) abort();
    IN_CONTEXT(take(module, 4096))
}

int cuModuleGetFunction(void** function, void* module, const char* name) IN_CONTEXT(0)
int cuModuleUnload(void* module) IN_CONTEXT(give_back(module))
int cuLaunchKernelEx() IN_CONTEXT(0)

// NVRTC.

int nvrtcVersion(int* major, int* minor) {
    *major = setting("MOCK_NVRTC", 13000) / 1000;
    SETS(minor, setting("MOCK_NVRTC", 13000) % 1000 / 10)
}

int nvrtcGetNumSupportedArchs(int* count) SETS(count, 1)
int nvrtcGetSupportedArchs(int* architectures) SETS(architectures, 90)
int nvrtcCreateProgram(const char** program, const char* source) SETS(program, source)
int nvrtcCompileProgram() { return 0; }
int nvrtcDestroyProgram() { return 0; }
const char* nvrtcGetErrorString() { return "a mock's error"; }

#define OUTPUT(name) \
    int name##Size(const char* program, size_t* size) SETS(size, strlen(program) + 1) \
    int name(const char* program, char* to) { return !strcpy(to, program); }
OUTPUT(nvrtcGetProgramLog) OUTPUT(nvrtcGetCUBIN) OUTPUT(nvrtcGetPTX)

// cuFFT, whose status for a lack of memory is the driver's. A plan takes a megabyte.

static void* work_areas[64];
static int plans;

int cufftCreate(int* plan) SETS(plan, plans++)
int cufftMakePlanMany64(int plan) { return setting("MOCK_PLAN", plan_status) ?: take(&work_areas[plan], 1 << 20); }
int cufftSetStream() { return 0; }
int cufftXtExec() SETS(&transforms, transforms + 1)
int cufftDestroy(int plan) { return work_areas[plan] ? give_back(work_areas[plan]) : 0; }
