fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(doctora_web::page::App);
}
