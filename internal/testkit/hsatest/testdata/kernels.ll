; Kernels for the tests of packages hsa and rt. None names its parameters' types.
target triple = "amdgcn-amd-amdhsa"

@answer = protected addrspace(1) global i32 42

; Adds 1 to *p.
define amdgpu_kernel void @increment(ptr addrspace(1) %p) {
  %old = load i32, ptr addrspace(1) %p
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %p
  ret void
}

; Copies the word at 4 * (work-item id) of its own arguments, hidden ones included, to out.
define amdgpu_kernel void @arguments(ptr addrspace(1) %out, i8 %small, {i16, double} %pair, ptr addrspace(3) align 16 %first, ptr addrspace(3) align 16 %second) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %args = getelementptr i8, ptr addrspace(4) %hidden, i64 -40
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(4) %args, i32 %i
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  %word = load i32, ptr addrspace(4) %from
  store i32 %word, ptr addrspace(1) %to
  ret void
}

; Copies the word at 4 * (work-item id) of its dispatch packet to out.
define amdgpu_kernel void @packet(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(4) %packet, i32 %i
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  %word = load i32, ptr addrspace(4) %from
  store i32 %word, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @illegal() {
  call void asm sideeffect ".long 0xffffffff", ""()
  ret void
}

define amdgpu_kernel void @fixed() "amdgpu-flat-work-group-size"="32,32" !reqd_work_group_size !{i32 8, i32 4, i32 1} {
  ret void
}

define amdgpu_kernel void @uniform() "uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="1,128" {
  ret void
}
