fn main() {
    doctora_web::worker::start(doctora_shared::Device::gpu());
}
