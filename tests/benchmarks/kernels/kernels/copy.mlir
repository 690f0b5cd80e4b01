func.func @copy(%src: !In, %dst: !Out) {
  %x = gpu.global_id x
  %y = gpu.global_id y
  %pixel = memref.load %src[%y, %x] : !In
  memref.store %pixel, %dst[%y, %x] : !Out
  return
}
