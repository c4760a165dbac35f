// Usage: compile-hlsl.exe fxc|dxc COMPILER.dll FILE...
//
// Compiles each NAME.ENTRY_POINT.PROFILE.hlsl with wgpu's flags, for both its release and its debug builds. A file
// whose name starts with "rejected-" must fail with error X3663. Exits with 1 if any result is not as expected.
#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

// MinGW has no dxcapi.h. These are the leading methods of IDxcCompiler3 and IDxcOperationResult.
typedef struct { const void *data; SIZE_T size; UINT encoding; } DxcBuffer;
typedef struct DxcResult {
    struct {
        void *unknown_methods[3];
        HRESULT (WINAPI *GetStatus)(struct DxcResult *, HRESULT *);
        void *GetResult;
        HRESULT (WINAPI *GetErrorBuffer)(struct DxcResult *, ID3DBlob **);
    } *methods;
} DxcResult;
typedef struct DxcCompiler {
    struct {
        void *unknown_methods[3];
        HRESULT (WINAPI *Compile)(struct DxcCompiler *, DxcBuffer *, LPCWSTR *, UINT32, void *, REFIID, DxcResult **);
    } *methods;
} DxcCompiler;
static const GUID DXC_COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID DXC_COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID DXC_RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

typedef struct { char path[MAX_PATH], entry_point[128], profile[16], source[1 << 20]; size_t size; } Shader;

static HRESULT compile_with_fxc(FARPROC function, const Shader *shader, BOOL is_debug, ID3DBlob **messages) {
    UINT flags = D3DCOMPILE_ENABLE_STRICTNESS | (is_debug ? D3DCOMPILE_DEBUG | D3DCOMPILE_SKIP_OPTIMIZATION : 0);
    ID3DBlob *code;
    return ((pD3DCompile)(void *)function)(shader->source, shader->size, shader->path, NULL, NULL, shader->entry_point,
                                           shader->profile, flags, 0, &code, messages);
}

static HRESULT compile_with_dxc(FARPROC function, const Shader *shader, BOOL is_debug, ID3DBlob **messages) {
    WCHAR entry_point[128], profile[16];
    mbstowcs(entry_point, shader->entry_point, ARRAYSIZE(entry_point));
    mbstowcs(profile, shader->profile, ARRAYSIZE(profile));
    // The last two are for debug builds.
    LPCWSTR arguments[] = {L"-E", entry_point, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges", L"-Zi", L"-Od"};
    UINT32 argument_count = ARRAYSIZE(arguments) - (is_debug ? 0 : 2);
    DxcBuffer source = {shader->source, shader->size, CP_UTF8};
    DxcCompiler *compiler;
    DxcResult *result;
    HRESULT (WINAPI *create_instance)(REFCLSID, REFIID, DxcCompiler **) = (void *)function;
    HRESULT status = create_instance(&DXC_COMPILER_CLASS, &DXC_COMPILER_3, &compiler);
    if (SUCCEEDED(status)) {
        status = compiler->methods->Compile(compiler, &source, arguments, argument_count, NULL, &DXC_RESULT, &result);
    }
    if (SUCCEEDED(status)) {
        result->methods->GetStatus(result, &status);
        result->methods->GetErrorBuffer(result, messages);
    }
    return status;
}

static BOOL read_shader(const char *path, Shader *shader) {
    FILE *file = fopen(path, "rb");
    if (!file) return FALSE;
    shader->size = fread(shader->source, 1, sizeof shader->source, file);
    BOOL is_complete = feof(file);
    fclose(file);
    snprintf(shader->path, sizeof shader->path, "%s", path);
    return is_complete && sscanf(path, "%*[^.].%127[^.].%15[^.]", shader->entry_point, shader->profile) == 2;
}

int main(int argument_count, char **arguments) {
    if (argument_count < 4) return fprintf(stderr, "usage: compile-hlsl fxc|dxc COMPILER.dll FILE...\n"), 2;
    BOOL is_fxc = strcmp(arguments[1], "fxc") == 0;
    FARPROC function = GetProcAddress(LoadLibraryA(arguments[2]), is_fxc ? "D3DCompile" : "DxcCreateInstance");
    if (!function) return fprintf(stderr, "cannot load %s as %s\n", arguments[2], arguments[1]), 2;

    int failure_count = 0;
    for (int index = 3; index < argument_count; index++) {
        static Shader shader;
        if (!read_shader(arguments[index], &shader)) return fprintf(stderr, "cannot read %s\n", arguments[index]), 2;
        BOOL must_be_rejected = strncmp(shader.path, "rejected-", strlen("rejected-")) == 0;
        for (BOOL is_debug = FALSE; is_debug <= TRUE; is_debug++) {
            ID3DBlob *messages = NULL;
            HRESULT status = (is_fxc ? compile_with_fxc : compile_with_dxc)(function, &shader, is_debug, &messages);
            const char *text = messages && ID3D10Blob_GetBufferSize(messages) ? ID3D10Blob_GetBufferPointer(messages) : "";
            if (must_be_rejected ? !strstr(text, "X3663") : FAILED(status)) {
                const char *problem = must_be_rejected ? "error X3663 was expected" : "it failed";
                printf("%s, %s flags: %s\n%s\n", shader.path, is_debug ? "debug" : "release", problem, text);
                failure_count++;
            }
        }
    }
    printf("%s: %d shaders, %d unexpected results\n", arguments[1], argument_count - 3, failure_count);
    return failure_count > 0;
}
