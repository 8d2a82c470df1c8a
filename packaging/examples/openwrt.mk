# A step for OpenWrt's image recipes. Its arguments are options of `piggy pack`.
define Build/piggy
	piggy pack $@ -o $@ $(1)
endef
