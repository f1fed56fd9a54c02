# From the repository's root: docker buildx bake -f deploy/docker-bake.hcl [TARGET]

variable "TAG" {
  default = "seatwise"
}

# For the jetson target: an image with CUDA, cuDNN and Python 3.14, and the address of an
# onnxruntime-gpu wheel that was built for both.
variable "JETSON_BASE" {
  default = ""
}

variable "JETSON_ONNXRUNTIME" {
  default = ""
}

group "default" {
  targets = ["seatwise"]
}

target "seatwise" {
  context   = "."
  platforms = ["linux/amd64", "linux/arm64"]
  tags      = ["${TAG}:latest"]
}

target "jetson" {
  context   = "."
  platforms = ["linux/arm64"]
  tags      = ["${TAG}:jetson"]
  args = {
    BASE        = JETSON_BASE
    ONNXRUNTIME = JETSON_ONNXRUNTIME
  }
}
