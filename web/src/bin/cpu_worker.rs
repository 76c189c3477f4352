fn main() {
    doctora_web::worker::start(async { Ok(doctora_shared::Device::cpu()) });
}
